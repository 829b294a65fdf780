import { readFileSync, readdirSync } from 'node:fs';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

// What Linux tells of its processes. Elsewhere, and for a process that has ended, there is nothing.

/** Also lets the answer of the execution that has just ended go out first. */
const GATHER_MS = 50;
/** About a millisecond. Reads through the thread pool would cost more, and hold up n8n's database. */
const ROWS_PER_TURN = 32;

interface ProcessRow {
	pid: number;
	parent: number;
	group: number;
}

/** A zombie does not count: in a container without an init, nothing ever collects it. */
export function rowIfRunning(pid: number): ProcessRow | undefined {
	try {
		const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
		const [state, parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
		return state === 'Z' ? undefined : { pid, parent: Number(parent), group: Number(group) };
	} catch {
		return undefined;
	}
}

export class ProcessTable {
	private readonly byGroup = new Map<number, ProcessRow[]>();
	private readonly byParent = new Map<number, ProcessRow[]>();

	read(pid: number): void {
		const row = rowIfRunning(pid);
		if (!row) return;
		file(this.byGroup, row.group, row);
		file(this.byParent, row.parent, row);
	}

	membersOf(group: number): ProcessRow[] {
		return this.byGroup.get(group) ?? [];
	}

	childrenOf(pid: number): ProcessRow[] {
		return this.byParent.get(pid) ?? [];
	}
}

function file(index: Map<number, ProcessRow[]>, key: number, row: ProcessRow): void {
	const rows = index.get(key);
	if (rows) rows.push(row);
	else index.set(key, [row]);
}

function allPids(): number[] {
	if (process.platform !== 'linux') return [];
	return readdirSync('/proc')
		.filter((name) => /^\d+$/.test(name))
		.map(Number);
}

/** For when n8n exits, and nothing can be awaited. */
export function tableNow(): ProcessTable {
	const table = new ProcessTable();
	for (const pid of allPids()) table.read(pid);
	return table;
}

let nextReading: Promise<ProcessTable> | undefined;

/** A table that is newer than this call. One reading serves all who ask at about the same time. */
export async function nextTable(): Promise<ProcessTable> {
	return await (nextReading ??= readInSlices());
}

async function readInSlices(): Promise<ProcessTable> {
	await sleep(GATHER_MS);
	nextReading = undefined;
	const table = new ProcessTable();
	for (const [index, pid] of allPids().entries()) {
		if (index % ROWS_PER_TURN === 0) await nextTurn();
		table.read(pid);
	}
	return table;
}

/** Much cheaper than the whole table. */
export function childrenOf(pid: number): ProcessRow[] {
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
