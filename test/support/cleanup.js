const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const pending = [];

/** Runs `undo` when the test file has ended, latest first. */
function onCleanup(undo) {
	pending.push(undo);
}

async function cleanUp() {
	const undo = pending.pop();
	if (!undo) return;
	try {
		await undo();
	} finally {
		await cleanUp();
	}
}

/** An empty folder that is removed when the test file has ended. */
function tempFolder() {
	const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'mcp-toolkit-')));
	onCleanup(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
	return folder;
}

module.exports = { cleanUp, onCleanup, tempFolder };
