const { setTimeout: sleep } = require('node:timers/promises');

/**
 * Asks until the answer is truthy, and gives that answer.
 * @template T
 * @param {string} what completes "Gave up waiting for ..."
 * @param {() => T | Promise<T>} ask
 * @param {number} [timeoutMs]
 * @returns {Promise<NonNullable<T>>}
 */
async function waitFor(what, ask, timeoutMs = 30_000) {
	const deadline = Date.now() + timeoutMs;
	for (let pause = 10; ; pause = Math.min(pause * 2, 200)) {
		const answer = await ask();
		if (answer) return answer;
		if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what} after ${timeoutMs} ms`);
		await sleep(pause);
	}
}

module.exports = { waitFor };
