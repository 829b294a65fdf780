import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { childrenOf, linuxProcesses, rowIfRunning } from './processTable';

const GRACE_AFTER_INPUT_ENDS_MS = 500;
const GRACE_AFTER_SIGTERM_MS = 2000;
const POLL_MS = 10;
const WATCH_MS = 1000;

declare global {
	var mcpToolkitProcessTrees: Set<ProcessTree> | undefined;
}

function liveTrees(): Set<ProcessTree> {
	if (!globalThis.mcpToolkitProcessTrees) {
		const trees = new Set<ProcessTree>();
		// n8n ends by process.exit, after which nothing asynchronous runs.
		process.on('exit', () => trees.forEach((tree) => tree.kill()));
		globalThis.mcpToolkitProcessTrees = trees;
	}
	return globalThis.mcpToolkitProcessTrees;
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
		if (process.platform !== 'win32') {
			this.findDetachedGroups();
			endInput();
			if (!(await this.endsWithin(GRACE_AFTER_INPUT_ENDS_MS))) {
				this.signal('SIGTERM');
				await this.endsWithin(GRACE_AFTER_SIGTERM_MS);
			}
		}
		this.kill();
		liveTrees().delete(this);
	}

	kill(): void {
		if (process.platform === 'win32') {
			spawnSync('taskkill', ['/pid', String(this.rootPid), '/t', '/f'], { windowsHide: true });
		} else if (this.groups.size > 0) {
			this.findDetachedGroups();
			this.signal('SIGKILL');
		}
	}

	/** Browser servers start the browser in a group of its own, which only its parent leads to. */
	private findDetachedGroups(): void {
		const rows = linuxProcesses();
		for (let known = 0; known < this.groups.size;) {
			known = this.groups.size;
			this.members = rows.filter((row) => this.groups.has(row.group)).map((row) => row.pid);
			const members = new Set(this.members);
			for (const row of rows) if (members.has(row.parent)) this.groups.add(row.group);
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

	private isRunning(): boolean {
		this.signal(0);
		if (this.groups.size === 0) return false;
		if (process.platform !== 'linux' || this.members.some(rowIfRunning)) return true;
		this.findDetachedGroups();
		return this.members.length > 0;
	}

	private async endsWithin(ms: number): Promise<boolean> {
		const deadline = Date.now() + ms;
		while (this.isRunning()) {
			if (Date.now() >= deadline) return false;
			await sleep(POLL_MS);
		}
		return true;
	}
}
