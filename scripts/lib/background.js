const { spawn } = require('node:child_process');
const dgram = require('node:dgram');
const { randomInt } = require('node:crypto');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const { withoutProjectSettings } = require('./run');
const { waitFor } = require('./wait');

const STOP_GRACE_MS = 15_000;

/**
 * n8n listens only seconds after its port was chosen. The UDP port of the same number, which n8n
 * does not use, tells other starts meanwhile that it is taken. It is held until this process ends.
 * @param {number} port
 */
async function claim(port) {
	await once(dgram.createSocket('udp4').bind(port, '127.0.0.1').unref(), 'listening');
}

/**
 * A loopback port that nothing listens on. Of several that prefer the same one, only one gets it.
 * @param {number} [preferred]
 * @returns {Promise<number>}
 */
async function freePort(preferred, triesLeft = 20) {
	// Below the ports that the system hands out, one of which could go to a connection meanwhile.
	const port = preferred || randomInt(11_000, 32_000);
	const server = net.createServer();
	try {
		if (preferred) await claim(port);
		await once(server.listen(port, '127.0.0.1'), 'listening');
	} catch (error) {
		if (triesLeft === 0) throw error;
		return freePort(undefined, triesLeft - 1);
	}
	await once(server.close(), 'close');
	return port;
}

/**
 * Starts a Node program that cannot outlive this process, with its output in a file.
 * @param {{ name: string, node?: string, args: string[], env?: NodeJS.ProcessEnv, cwd?: string, logFile: string }} options
 */
function startInBackground({ name, node = process.execPath, args, env, cwd, logFile }) {
	const output = fs.openSync(logFile, 'a');
	const child = spawn(node, ['-r', require.resolve('./exit-with-parent'), ...args], {
		cwd,
		env: { ...withoutProjectSettings(process.env), ...env },
		stdio: ['ignore', output, output],
	});
	fs.closeSync(output);
	const exited = once(child, 'exit');
	const hasExited = () => child.exitCode !== null || child.signalCode !== null;
	const log = () => fs.readFileSync(logFile, 'utf8');

	/** @param {NodeJS.Signals} [signal] */
	async function stop(signal = 'SIGTERM') {
		child.kill(signal);
		const force = setTimeout(() => child.kill('SIGKILL'), STOP_GRACE_MS);
		await exited.finally(() => clearTimeout(force));
	}

	/**
	 * Waits until `isReady` gives something. Otherwise stops the program and quotes its log.
	 * @template T
	 * @param {() => T | Promise<T>} isReady
	 */
	async function ready(isReady) {
		const ask = () => {
			if (hasExited()) throw new Error(`${name} ended while starting`);
			return isReady();
		};
		try {
			return await waitFor(`${name} to start`, ask, 180_000);
		} catch (error) {
			await stop();
			const reason = error instanceof Error ? error.message : error;
			throw new Error(`${reason}. Its log ends:\n${log().slice(-3000)}`, {
				cause: error,
			});
		}
	}

	return { pid: child.pid, logFile, log, exited, ready, stop };
}

module.exports = { freePort, startInBackground };
