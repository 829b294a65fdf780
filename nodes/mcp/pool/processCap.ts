// The limit on stdio servers in one n8n process. A program counts from before its start until its
// last process has ended. At the limit an idle one is ended, or the start waits up to Start Timeout.
import { totalmem } from 'node:os';
import { Fault, describeDuration, shorten, waitAtMost, withResolvers } from '../../util';
import { type Connection, later } from './connection';

export const MAX_PROCESSES = 'N8N_NODES_MCP_MAX_PROCESSES';
const BYTES_FOR_N8N = 400 * 2 ** 20;
/** A plain server, and the `npx` that stays beside it. */
const BYTES_PER_PROCESS = 200 * 2 ** 20;
const DEFAULT_RANGE = { least: 1, most: 32 };
/** No event says that an idle program has died, or that a wait has grown long. */
const REVIEW_EVERY_MS = 250;

interface Waiter {
	connection: Connection;
	since: number;
	/** The program that was ended to make room for it. */
	replaces?: Connection;
	admit(): void;
}

function executionsOf({ holders }: Connection): string[] {
	return [...holders].map(({ rootExecution }) => rootExecution);
}

/**
 * Of the idle programs that lose least, the one unused for longest. Never one that another execution
 * is still working with. As a last resort, the asking execution gives up state of its own.
 */
function chooseToEnd(
	idle: Connection[],
	asker: Connection,
	isLastResort: boolean,
): Connection | undefined {
	const executions = executionsOf(asker);
	const isOwn = (one: Connection): boolean =>
		executionsOf(one).every((execution) => executions.includes(execution));
	const byLoss: Array<(one: Connection) => boolean> = [
		(one) => one.hasDied,
		(one) => one.isSpare,
		(one) => one.holders.size === 0 && !one.wasCalled,
		(one) => one.holders.size === 0 && one.keptFor.size === 0,
		(one) => one.holders.size === 0,
		(one) => isOwn(one) && !one.wasCalled,
		(one) => [...one.holders].every(({ latest }) => latest.get(one.settings.serverId) !== one),
		(one) => isLastResort && isOwn(one),
	];
	const fits = byLoss.find((test) => idle.some(test));
	return fits && idle.filter(fits).sort((a, b) => a.lastUsed - b.lastUsed)[0];
}

export class ProcessCap {
	private readonly programs = new Set<Connection>();
	/** In order of arrival. */
	private readonly waiters = new Set<Waiter>();
	private readonly memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
	/** As last read, for the timer, which cannot report an unreadable setting. */
	private limit = 0;
	private timer?: NodeJS.Timeout;
	private isReviewDue = false;

	get hasRoom(): boolean {
		this.limit = this.readLimit();
		return this.waiters.size === 0 && this.programs.size < this.limit;
	}

	programsOf(serverId: string): Connection[] {
		return [...this.programs].filter(({ settings }) => settings.serverId === serverId);
	}

	/** Resolves when the connection's program may start. */
	async admit(connection: Connection): Promise<void> {
		const { signal, settings } = connection;
		signal.throwIfAborted();
		if (this.hasRoom) return void this.programs.add(connection);
		const { promise: admitted, resolve: admit } = withResolvers();
		const waiter = { connection, since: performance.now(), admit };
		this.waiters.add(waiter);
		this.reviewSoon();
		await waitAtMost(settings.time.start, admitted, signal).finally(() =>
			this.waiters.delete(waiter),
		);
		if (this.programs.has(connection)) return;
		throw new Fault(
			'limit',
			`The server was not started: n8n already runs its limit of ${this.limit} command-line ${this.limit === 1 ? 'server' : 'servers'}, and none came free within ${describeDuration(settings.time.start)}. Try again later. To allow more at once, raise n8n's environment variable ${MAX_PROCESSES}; to wait longer, raise Start Timeout in the credential.`,
		);
	}

	release(connection: Connection): void {
		if (!this.programs.delete(connection)) return;
		for (const waiter of this.waiters) if (waiter.replaces === connection) this.letIn(waiter);
		this.reviewSoon();
	}

	/** Not at once, so that a caller who goes straight on to its next request keeps its server. */
	reviewSoon(): void {
		if (this.waiters.size === 0 || this.isReviewDue) return;
		this.isReviewDue = true;
		clearTimeout(this.timer);
		this.timer = later(0, () => this.review());
	}

	private readLimit(): number {
		const text = process.env[MAX_PROCESSES]?.trim() ?? '';
		const fitting = Math.floor((this.memory - BYTES_FOR_N8N) / BYTES_PER_PROCESS);
		if (text === '') return Math.min(Math.max(fitting, DEFAULT_RANGE.least), DEFAULT_RANGE.most);
		if (/^\d+$/.test(text) && Number(text) > 0) return Number(text);
		throw new Fault(
			'invalid-settings',
			`No server was started, because n8n's environment variable ${MAX_PROCESSES} is "${shorten(text, 40)}". Set it to a whole number from 1 up, or remove it, and restart n8n.`,
		);
	}

	private letIn(waiter: Waiter): void {
		this.waiters.delete(waiter);
		this.programs.add(waiter.connection);
		waiter.admit();
	}

	/** Admits waiters while there is room, and ends an idle program for each of the others. */
	private review(): void {
		this.isReviewDue = false;
		const queue = this.inOrderOfService();
		const promised = new Set(queue.map(({ replaces }) => replaces));
		const programs = [...this.programs];
		const waiting = new Set(queue.flatMap(({ connection }) => executionsOf(connection)));
		let leaving = programs.filter((one) => one.isClosing && !promised.has(one)).length;
		// No execution is left that could finish and so free a program.
		let isDeadlock = programs.every(
			({ isClosing, isIdle, holders }) =>
				!isClosing &&
				[...holders].every((one) => !one.isRunning || (isIdle && waiting.has(one.rootExecution))),
		);
		for (const waiter of queue) {
			if (this.programs.size < this.limit) this.letIn(waiter);
			else {
				if (waiter.replaces || leaving-- > 0) continue;
				const { connection, since } = waiter;
				const isOverdue = performance.now() - since > connection.settings.time.start / 2;
				const idle = programs.filter((one) => one.isIdle && !one.isClosing);
				const chosen = (waiter.replaces = chooseToEnd(idle, connection, isDeadlock || isOverdue));
				if (!chosen) continue;
				chosen.makeRoom('processLimit');
			}
			isDeadlock = false;
		}
		if (this.waiters.size > 0 && !this.isReviewDue)
			this.timer = later(REVIEW_EVERY_MS, () => this.review());
	}

	/** An execution that has one server and needs another comes first: it frees both when it ends. */
	private inOrderOfService(): Waiter[] {
		const serversOf = new Map<string, Set<string>>();
		for (const program of this.programs) {
			for (const id of executionsOf(program))
				serversOf.set(id, (serversOf.get(id) ?? new Set<string>()).add(program.settings.serverId));
		}
		const isHalfServed = ({ connection }: Waiter): boolean =>
			executionsOf(connection).some(
				(id) => serversOf.get(id)?.has(connection.settings.serverId) === false,
			);
		const waiters = [...this.waiters];
		return [...waiters.filter(isHalfServed), ...waiters.filter((one) => !isHalfServed(one))];
	}
}
