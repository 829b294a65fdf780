const fs = require('node:fs');
const path = require('node:path');
const { URI } = require('../servers/following');
const { tempFolder } = require('./cleanup');
const { isAlive, waitUntilGone } = require('./processes');
const { MODERN, startServer } = require('./servers');

const WIRES = [
	{ transport: 'stdio', revision: '2025-11-25' },
	{ transport: 'stdio', revision: MODERN },
	{ transport: 'http', revision: '2025-11-25' },
	{ transport: 'http', revision: MODERN },
	{ transport: 'sse', revision: '2024-11-05' },
];

/**
 * A server for a trigger to follow. `set(keys)` changes its state, whether it runs or not.
 * @param {object} [initial]
 * @param {string | null} [initial.status] the text of the resource `URI`; null takes it away
 * @param {string} [initial.blob] in place of the text
 * @param {boolean} [initial.restless] the text differs at each read
 * @param {object} [initial.tools] descriptions by name; by default the one tool `rows`
 * @param {unknown} [initial.rows] what any tool gives, as JSON; or `result`, as it is; or it `hangs`
 * @param {boolean} [initial.floods] it announces changes without pause
 * @param {boolean} [initial.announces] false for a server that declares and sends no notices
 * @param {'refused' | 'ignored'} [initial.subscribing] what becomes of `resources/subscribe`
 * @param {object} [options] those of startServer
 */
async function startFollowed(initial = {}, options = {}) {
	const follows = path.join(tempFolder(), 'state.json');
	const draft = path.join(tempFolder(), 'draft.json');
	const state = {};
	function set(keys) {
		fs.writeFileSync(draft, JSON.stringify(Object.assign(state, keys)));
		fs.renameSync(draft, follows);
	}
	set(initial);
	const first = await startServer({ ...options, follows });
	const lives = [first];
	const requests = (method) => lives.flatMap((life) => life.requests(method));

	async function kill() {
		const current = lives.at(-1);
		if (current.stop) return current.stop('SIGKILL');
		const running = current.pids().filter(isAlive);
		running.forEach((pid) => process.kill(pid, 'SIGKILL'));
		await waitUntilGone(running);
	}

	/** A command-line server is started by its client. */
	async function revive() {
		if (first.port) lives.push(await startServer({ ...options, follows, port: first.port }));
	}

	return {
		...first,
		set,
		kill,
		revive,
		requests,
		reads: () => requests('resources/read').length,
	};
}

module.exports = { URI, WIRES, startFollowed };
