const fs = require('node:fs');
const path = require('node:path');
const { tempFolder } = require('./cleanup');
const { commandCredential } = require('./credentials');

/** test/servers/tiny.sh. Tests start it by the hundred, so it does without the launcher. */
function tinyServer(fields) {
	const log = path.join(tempFolder(), 'starts');
	fs.writeFileSync(log, '');
	const args = [path.resolve(__dirname, '../servers/tiny.sh'), log];
	const column = (index) =>
		fs
			.readFileSync(log, 'utf8')
			.split('\n')
			.slice(0, -1)
			.map((line) => Number(line.split(' ')[index]));
	return {
		command: 'sh',
		args,
		credential: commandCredential('sh', args, { access: 'all', ...fields }),
		pids: () => column(0),
		/** As each server counted them when it started. */
		mostAtOnce: () => Math.max(...column(1)),
	};
}

module.exports = { tinyServer };
