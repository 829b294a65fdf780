const fs = require('node:fs');
const { freePort } = require('../../scripts/lib/background');
const { waitFor } = require('../../scripts/lib/wait');

/** A zombie counts as gone: in a container, nothing may ever collect it. */
function isAlive(pid) {
	try {
		// A confined server may send no signal to another, so Linux is asked through /proc.
		if (process.platform !== 'linux') return process.kill(pid, 0);
		const stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8');
		return stat[stat.lastIndexOf(')') + 2] !== 'Z';
	} catch (error) {
		if (error.code === 'ESRCH' || error.code === 'ENOENT') return false;
		throw error;
	}
}

/** Takes one pid or several. */
async function waitUntilGone(pids, timeoutMs = 10_000) {
	const all = [pids].flat();
	if (all.length === 0 || !all.every(Number.isInteger)) {
		throw new Error(`Expected process ids to wait for, got ${JSON.stringify(pids)}`);
	}
	await waitFor(`the end of process ${all.join(', ')}`, () => !all.some(isAlive), timeoutMs);
}

module.exports = { freePort, isAlive, waitFor, waitUntilGone };
