import { execFile, spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ProcessTable, childrenOf, nextTable, rowIfRunning, tableNow } from './processTable';

const GRACE_AFTER_INPUT_ENDS_MS = 500;
const GRACE_AFTER_SIGTERM_MS = 2000;
const GRACE_AFTER_SIGKILL_MS = 1000;
const POLL_MS = { first: 10, last: 100 };
const WATCH_MS = 1000;
const HIDDEN = { windowsHide: true };

declare global {
	/** The number rises whenever a release changes what is kept here. */
	var mcpToolkitProcessTrees2: Set<ProcessTree> | undefined;
}

function liveTrees(): Set<ProcessTree> {
	if (!globalThis.mcpToolkitProcessTrees2) {
		const trees = new Set<ProcessTree>();
		// n8n ends by process.exit, after which nothing asynchronous runs.
		process.on('exit', () => {
			if (trees.size === 0) return;
			const table = tableNow();
			trees.forEach((tree) => tree.killNow(table));
		});
		globalThis.mcpToolkitProcessTrees2 = trees;
	}
	return globalThis.mcpToolkitProcessTrees2;
}

/** A server's process and all that it started. The server must lead its own process group. */
export class ProcessTree {
	private readonly groups: Set<number>;
	/** As of the last look at the process table, which only Linux offers. */
	private members: number[] = [];
	private readonly watch?: NodeJS.Timeout;

	constructor(private readonly rootPid: number) {
		this.groups = new Set([rootPid]);
		liveTrees().add(this);
		if (process.platform !== 'linux') return;
		// After a crash nothing leads to a detached child any more, so it is noted beforehand.
		this.watch = setInterval(() => {
			this.signal(0);
			this.noteGroupsUnder(rootPid);
		}, WATCH_MS).unref();
	}

	/** Asks nicely, then firmly, then kills. */
	async end(endInput: () => void): Promise<void> {
		clearInterval(this.watch);
		if (process.platform === 'win32') {
			await new Promise((done) => execFile('taskkill', this.taskkillArguments, HIDDEN, done));
		} else {
			this.findDetachedGroups(await nextTable());
			endInput();
			await this.insist();
		}
		liveTrees().delete(this);
	}

	killNow(table: ProcessTable): void {
		if (process.platform === 'win32') return void spawnSync('taskkill', this.taskkillArguments, HIDDEN);
		this.findDetachedGroups(table);
		this.signal('SIGKILL');
	}

	private get taskkillArguments(): string[] {
		return ['/pid', String(this.rootPid), '/t', '/f'];
	}

	/** A last SIGKILL is for a process that began while the table was being read. */
	private async insist(): Promise<void> {
		if (await this.endsWithin(GRACE_AFTER_INPUT_ENDS_MS)) return this.signal('SIGKILL');
		this.signal('SIGTERM');
		if (await this.endsWithin(GRACE_AFTER_SIGTERM_MS)) return this.signal('SIGKILL');
		this.killNow(await nextTable());
		await this.endsWithin(GRACE_AFTER_SIGKILL_MS);
	}

	/** Browser servers start the browser in a group of its own, which only its parent leads to. */
	private findDetachedGroups(table: ProcessTable): void {
		this.members = [];
		// The loop also visits the groups that it adds.
		for (const group of this.groups) {
			for (const { pid } of table.membersOf(group)) {
				this.members.push(pid);
				for (const child of table.childrenOf(pid)) this.groups.add(child.group);
			}
		}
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
				process.kill(-group, signal);
			} catch {
				this.groups.delete(group);
			}
		}
	}

	private async isRunning(): Promise<boolean> {
		this.signal(0);
		if (this.groups.size === 0) return false;
		if (process.platform !== 'linux' || this.members.some(rowIfRunning)) return true;
		this.findDetachedGroups(await nextTable());
		return this.members.length > 0;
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
