import { readFileSync, readdirSync } from 'node:fs';

// What Linux tells of its processes. Elsewhere, and for a process that has ended, there is nothing.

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

export function linuxProcesses(): ProcessRow[] {
	if (process.platform !== 'linux') return [];
	return readdirSync('/proc')
		.filter((name) => /^\d+$/.test(name))
		.flatMap((name) => rowIfRunning(Number(name)) ?? []);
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
