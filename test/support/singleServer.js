const fs = require('node:fs');
const path = require('node:path');
const { tempFolder } = require('./cleanup');
const { environmentRows, withFields } = require('./credentials');
const { startServer } = require('./servers');

/** The fixture as a server that cannot run twice. See test/servers/single.js for the styles. */
async function singleServer(fields, style = 'exit') {
	const server = await startServer();
	const lock = path.join(tempFolder(), 'lock');
	fs.writeFileSync(`${lock}.clashes`, '');
	const credential = withFields(server.credential, {
		args: JSON.stringify(['-r', require.resolve('../servers/single'), ...server.args]),
		...environmentRows({ LOCK_FILE: lock, LOCK_STYLE: style }),
		...fields,
	});
	return { ...server, credential, clashes: () => fs.statSync(`${lock}.clashes`).size };
}

module.exports = { singleServer };
