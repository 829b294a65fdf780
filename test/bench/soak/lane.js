const { isAlive } = require('../../support/processes');
const { MODERN, startServer } = require('../../support/servers');
const { chain, mcpClient } = require('../../support/workflows');

/** The first item is the slowest, so that replies come out of order. */
const DELAYS_MS = [15, 5, 0];
const SHARED_IDLE_MS = 10_000;

/** One server, the workflow that calls it, and the verdict on each execution. */
class Lane {
	outages = [];
	executions = [];

	static async start(n8n, { reuse, ...kind }) {
		const lane = new Lane();
		const fields = { reuse, idleTimeout: SHARED_IDLE_MS };
		lane.options = { ...kind, fields, tools: require.resolve('./tools') };
		lane.name = [kind.transport, kind.revision, reuse].filter(Boolean).join(' ');
		lane.isLocal = kind.transport === 'stdio';
		lane.hasOwnState = reuse === 'execution' && (lane.isLocal || kind.revision !== MODERN);
		lane.server = await startServer(lane.options);
		const parameters = {
			operation: 'executeTool',
			toolName: 'reply',
			toolParameters: '={{ $json }}',
			options: { concurrency: 2 },
		};
		const settings = { onError: 'continueRegularOutput' };
		lane.post = await n8n.asFunction(
			chain(mcpClient('Call', lane.server.credential, parameters, settings)),
		);
		return lane;
	}

	async execute(id, { dies = false } = {}) {
		const items = DELAYS_MS.map((ms, n) => ({ label: `${id}.${n}`, ms, dies: dies && n === 0 }));
		const from = Date.now();
		const output = await this.post(items);
		this.executions.push({ from, to: Date.now(), items, output });
	}

	/** The server dies in mid-call. A remote one is then brought back at its address. */
	async kill(id) {
		const from = Date.now();
		await this.execute(id, { dies: true });
		if (!this.isLocal) {
			await this.server.stop('SIGKILL');
			this.server = await startServer({ ...this.options, port: this.server.port });
		}
		this.outages.push({ from, to: Date.now() });
	}

	/** `right`, `wrong`, `failed in an outage` or `failed otherwise`. */
	judge({ from, to, items, output }) {
		const replies = output.map(({ result }) => result && JSON.parse(result.content[0].text));
		const isRight = (reply, n) =>
			reply.label === items[n].label && (!this.hasOwnState || reply.count <= items.length);
		if (output.length !== items.length || replies.some((reply, n) => reply && !isRight(reply, n))) {
			return 'wrong';
		}
		if (replies.every(Boolean)) return 'right';
		const metOutage = this.outages.some((outage) => outage.from <= to && from <= outage.to);
		return metOutage ? 'failed in an outage' : 'failed otherwise';
	}

	leftovers(remotePorts) {
		const count = (kind) => this.server.events(kind).length;
		return {
			processes: this.isLocal ? this.server.pids().filter(isAlive).length : 0,
			sessions: count('session-start') - count('session-end'),
			sockets: this.isLocal ? 0 : remotePorts.filter((port) => port === this.server.port).length,
		};
	}
}

module.exports = { Lane, SHARED_IDLE_MS };
