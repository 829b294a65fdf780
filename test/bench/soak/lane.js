const { isAlive } = require('../../support/processes');
const { MODERN, startServer } = require('../../support/servers');
const { chain, mcpClient } = require('../../support/workflows');

/** The first item is the slowest, so that replies come out of order. */
const DELAYS_MS = [15, 5, 0];
const SHARED_IDLE_MS = 10_000;
const KEYS = 4;
const TOLD_OF_LOSS = /state is gone/g;

const repliesIn = (output) =>
	output.map(({ result }) => result && JSON.parse(result.content[0].text));

/** One server, the workflow that calls it, and the verdict on each execution. */
class Lane {
	outages = [];
	executions = [];
	begun = 0;

	static async start(n8n, { reuse, hasKeys, ...kind }) {
		const lane = new Lane();
		const fields = { reuse, idleTimeout: SHARED_IDLE_MS };
		lane.options = { ...kind, fields, tools: require.resolve('./tools') };
		lane.name = [kind.transport, kind.revision, reuse, hasKeys && 'with keys']
			.filter(Boolean)
			.join(' ');
		lane.isLocal = kind.transport === 'stdio';
		lane.hasKeys = hasKeys;
		lane.hasSpares = reuse === 'ready';
		lane.hasOwnState = (hasKeys || reuse !== 'shared') && kind.revision !== MODERN;
		lane.server = await startServer(lane.options);
		const parameters = {
			operation: 'executeTool',
			toolName: 'reply',
			toolParameters: '={{ $json }}',
			options: { concurrency: 2, ...(hasKeys && { sessionKey: '={{ $json.owner }}' }) },
		};
		const settings = { onError: 'continueRegularOutput' };
		lane.post = await n8n.asFunction(
			chain(
				mcpClient('Call', lane.server.credential, { output: 'result', ...parameters }, settings),
			),
		);
		return lane;
	}

	async execute(id, { dies = false } = {}) {
		const owner = this.hasKeys ? `key ${this.begun++ % KEYS}` : `execution ${id}`;
		const items = DELAYS_MS.map((ms, n) => ({
			label: `${id}.${n}`,
			owner,
			ms,
			dies: dies && n === 0,
		}));
		const from = Date.now();
		const output = await this.post(items);
		this.executions.push({ from, to: Date.now(), owner, items, output });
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
	judge({ from, to, owner, items, output }) {
		const replies = repliesIn(output);
		const isRight = (reply, n) =>
			reply.label === items[n].label && (!this.hasOwnState || reply.firstOwner === owner);
		if (output.length !== items.length || replies.some((reply, n) => reply && !isRight(reply, n))) {
			return 'wrong';
		}
		if (replies.every(Boolean)) return 'right';
		const metOutage = this.outages.some((outage) => outage.from <= to && from <= outage.to);
		return metOutage ? 'failed in an outage' : 'failed otherwise';
	}

	/** The executions whose server was started before them, and had served no other. */
	sparesTaken() {
		const firstUses = new Map();
		for (const { from, output } of this.executions) {
			for (const { session, startedAt } of repliesIn(output).filter(Boolean)) {
				const earlier = firstUses.get(session)?.from ?? Infinity;
				firstUses.set(session, { startedAt, from: Math.min(from, earlier) });
			}
		}
		return [...firstUses.values()].filter(({ startedAt, from }) => startedAt < from).length;
	}

	/** How often a key went on in its session, lost it, and lost it without being told. */
	keyCounts() {
		const counts = { kept: 0, lost: 0, untold: 0 };
		for (const key of new Set(this.executions.map(({ owner }) => owner))) {
			const outputs = this.executions.filter(({ owner }) => owner === key).map((one) => one.output);
			const sessions = outputs.flatMap((output) => [
				...new Set(repliesIn(output).flatMap((reply) => reply?.session ?? [])),
			]);
			const lost = new Set(sessions).size - 1;
			const told = JSON.stringify(outputs).match(TOLD_OF_LOSS)?.length ?? 0;
			counts.kept += sessions.length - lost - 1;
			counts.lost += lost;
			counts.untold += Math.max(0, lost - told);
		}
		return counts;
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
