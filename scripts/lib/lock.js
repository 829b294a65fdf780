const fs = require('node:fs');
const path = require('node:path');
const { waitFor } = require('./wait');

const LONGEST_INSTALL_MS = 30 * 60_000;

/** @param {unknown} error */
const codeOf = (error) => typeof error === 'object' && error && 'code' in error && error.code;

/**
 * The lock is a link to its holder's process id, so one step makes it and names the holder.
 * @param {string} lock
 */
function take(lock) {
	try {
		fs.symlinkSync(String(process.pid), lock);
		return true;
	} catch (error) {
		if (codeOf(error) !== 'EEXIST') throw error;
	}
	try {
		process.kill(Number(fs.readlinkSync(lock)), 0);
	} catch (error) {
		if (codeOf(error) === 'ESRCH') fs.rmSync(lock, { force: true });
	}
	return false;
}

/**
 * Runs `make` unless the folder is made already. Of several that ask at once, one makes it and the rest wait.
 * @param {string} folder
 * @param {() => boolean} isMade true only once `make` has ended
 * @param {() => Promise<unknown>} make
 */
async function makeOnce(folder, isMade, make) {
	if (isMade()) return;
	const lock = `${folder}.lock`;
	fs.mkdirSync(path.dirname(lock), { recursive: true });
	await waitFor(`another process to release ${lock}`, () => take(lock), LONGEST_INSTALL_MS);
	try {
		if (!isMade()) await make();
	} finally {
		fs.rmSync(lock, { force: true });
	}
}

module.exports = { makeOnce };
