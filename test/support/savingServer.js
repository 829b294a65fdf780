const fs = require('node:fs');
const path = require('node:path');
const { tempFolder } = require('./cleanup');
const { environmentRows, withFields } = require('./credentials');
const { startServer } = require('./servers');

/** The fixture as a server that is slow to save. See test/servers/saving.js for the cues. */
async function savingServer(cue, fields) {
	const server = await startServer();
	const file = path.join(tempFolder(), 'saved');
	const credential = withFields(server.credential, {
		args: JSON.stringify(['-r', require.resolve('../servers/saving'), ...server.args]),
		...environmentRows({ SAVES_ON: cue, SAVE_FILE: file }),
		...fields,
	});
	return { ...server, credential, hasSaved: () => fs.existsSync(file) };
}

module.exports = { savingServer };
