// Ends a stdio server and all that it started, as the spec's shutdown says: its input is closed, then
// it gets SIGTERM, then SIGKILL. Children that left its process group are found on Linux only.
import { execFile, spawnSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { processState } from '../../../util';

/** For a server to save what it has: once after its input ends, and again after SIGTERM. */
const GRACE_MS = 2000;
/** Shorter while n8n runs on, as other servers may be waiting for this one's place. */
const GRACE_BEFORE_SIGTERM_MS = 1500;
const GRACE_AFTER_SIGKILL_MS = 1000;
const POLL_MS = { first: 10, last: 100 };
const WATCH_MS = 1000;
const IS_WINDOWS = process.platform === 'win32';
const HIDDEN = { windowsHide: true };
/** Also lets the answer of the execution that has just ended go out first. */
const GATHER_MS = 50;
/** About a millisecond. Reads through the thread pool would cost more, and hold up n8n's database. */
const ROWS_PER_TURN = 32;

interface ProcessRow {
	pid: number;
	parent: number;
	group: number;
}

declare global {
	interface McpToolkitState {
		processes?: { trees: Set<ProcessTree>; nextTable?: Promise<ProcessRow[]> };
	}
}

function processes(): NonNullable<McpToolkitState['processes']> {
	const state = processState();
	if (state.processes) return state.processes;
	const trees = new Set<ProcessTree>();
	process.on('exit', () => ProcessTree.endAllNow([...trees]));
	return (state.processes = { trees });
}

function allPids(): number[] {
	return process.platform === 'linux' ? readdirSync('/proc').map(Number).filter(Boolean) : [];
}

/** A zombie does not count: in a container without an init, nothing ever collects it. */
function rowIfRunning(pid: number): ProcessRow | undefined {
	try {
		const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
		const [state, parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
		return state === 'Z' ? undefined : { pid, parent: Number(parent), group: Number(group) };
	} catch {
		return undefined;
	}
}

/** All processes, read after this call. One reading serves all who ask at about the same time. */
async function nextTable(): Promise<ProcessRow[]> {
	return await (processes().nextTable ??= sleep(GATHER_MS).then(async () => {
		processes().nextTable = undefined;
		const table: ProcessRow[] = [];
		for (const [index, pid] of allPids().entries()) {
			if (index % ROWS_PER_TURN === 0) await nextTurn();
			const row = rowIfRunning(pid);
			if (row) table.push(row);
		}
		return table;
	}));
}

/** Much cheaper than the whole table. */
function childrenOf(pid: number): ProcessRow[] {
	try {
		return readdirSync(`/proc/${pid}/task`)
			.flatMap(
				(task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'latin1').match(/\d+/g) ?? [],
			)
			.flatMap((child) => rowIfRunning(Number(child)) ?? []);
	} catch {
		return [];
	}
}

/** A server's process and all that it started. The server must lead its own process group. */
export class ProcessTree {
	private readonly groups: Set<number>;
	/** As of the last look at the process table, which only Linux offers. */
	private members: number[] = [];
	private readonly watch?: NodeJS.Timeout;
	private readonly taskkillArguments: string[];

	constructor(
		private readonly rootPid: number,
		private readonly input: Writable | null,
	) {
		this.groups = new Set([rootPid]);
		this.taskkillArguments = ['/pid', String(rootPid), '/t', '/f'];
		processes().trees.add(this);
		if (process.platform !== 'linux') return;
		// Once its parent has crashed, a detached child cannot be traced, so it is noted beforehand.
		this.watch = setInterval(() => {
			this.signal(0);
			this.noteGroupsUnder(rootPid);
		}, WATCH_MS).unref();
	}

	/** n8n ends by process.exit, after which nothing asynchronous runs. So this blocks, for all at once. */
	static endAllNow(trees: ProcessTree[]): void {
		const running = ProcessTree.runningAfter(0, trees);
		// Unlike `end`, this closes the pipe at once.
		for (const tree of running) tree.input?.destroy();
		const stubborn = ProcessTree.runningAfter(GRACE_MS, running);
		if (IS_WINDOWS) {
			for (const tree of stubborn) spawnSync('taskkill', tree.taskkillArguments, HIDDEN);
			return;
		}
		for (const tree of stubborn) tree.signal('SIGTERM');
		ProcessTree.runningAfter(GRACE_MS, stubborn);
		for (const tree of trees) tree.signal('SIGKILL');
	}

	/** Blocks until all have ended, but no longer than `ms`. */
	private static runningAfter(ms: number, trees: ProcessTree[]): ProcessTree[] {
		const deadline = Date.now() + ms;
		while (trees.length > 0) {
			const table = allPids().flatMap((pid) => rowIfRunning(pid) ?? []);
			trees = trees.filter((tree) => tree.isRunningIn(table));
			if (trees.length === 0 || Date.now() >= deadline) break;
			Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL_MS.last);
		}
		return trees;
	}

	async end(): Promise<void> {
		clearInterval(this.watch);
		this.findDetachedGroups(await nextTable());
		this.input?.end();
		if (!IS_WINDOWS) await this.escalate();
		else if (!(await this.endsWithin(GRACE_MS)))
			await new Promise((done) => execFile('taskkill', this.taskkillArguments, HIDDEN, done));
		processes().trees.delete(this);
	}

	/** A last SIGKILL is for a process that began while the table was being read. */
	private async escalate(): Promise<void> {
		if (await this.endsWithin(GRACE_BEFORE_SIGTERM_MS)) return this.signal('SIGKILL');
		this.signal('SIGTERM');
		if (await this.endsWithin(GRACE_MS)) return this.signal('SIGKILL');
		this.findDetachedGroups(await nextTable());
		this.signal('SIGKILL');
		await this.endsWithin(GRACE_AFTER_SIGKILL_MS);
	}

	/** A browser server starts the browser in a group of its own, which is found through its parent. */
	private findDetachedGroups(table: ProcessRow[]): void {
		const members = new Set<number>();
		// The loop also visits the groups that it adds.
		for (const group of this.groups) {
			for (const row of table) if (row.group === group) members.add(row.pid);
			for (const row of table) if (members.has(row.parent)) this.groups.add(row.group);
		}
		this.members = [...members];
	}

	private noteGroupsUnder(pid: number): void {
		for (const child of childrenOf(pid)) {
			if (child.group === this.rootPid) this.noteGroupsUnder(child.pid);
			else this.groups.add(child.group);
		}
	}

	private signal(signal: NodeJS.Signals | 0): void {
		for (const group of this.groups) {
			try {
				// Windows has no groups, so there the server's own process stands for its tree.
				process.kill(IS_WINDOWS ? group : -group, signal);
			} catch {
				this.groups.delete(group);
			}
		}
	}

	private async isRunning(): Promise<boolean> {
		this.signal(0);
		if (this.groups.size === 0) return false;
		if (process.platform !== 'linux' || this.members.some(rowIfRunning)) return true;
		return this.isRunningIn(await nextTable());
	}

	private isRunningIn(table: ProcessRow[]): boolean {
		this.signal(0);
		this.findDetachedGroups(table);
		return process.platform === 'linux' ? this.members.length > 0 : this.groups.size > 0;
	}

	private async endsWithin(ms: number): Promise<boolean> {
		const deadline = Date.now() + ms;
		for (let pause = POLL_MS.first; await this.isRunning(); pause *= 1.5) {
			if (Date.now() >= deadline) return false;
			await sleep(Math.min(pause, POLL_MS.last));
		}
		return true;
	}
}
