// The private folders that hold a file while a server reads it by its path.
import { rmSync } from 'node:fs';
import { lstat, mkdtemp, readdir, rm } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { sentFilesFolder } from '../mcp';
import { processState, valueAt } from '../util';

declare global {
	interface McpToolkitState {
		temporaryFolders?: Set<string>;
		leftFoldersRemoved?: Promise<unknown>;
	}
}

const PREFIX = 'n8n-mcp-file-';
/** Containers may share a temporary folder, and each counts its processes from 1. */
const HOST_PREFIX = `${PREFIX}${hostname().replace(/\W/g, '')}-`;
const WITH_CONTENTS = { recursive: true, force: true, maxRetries: 3 };
/** Where its name does not show that a folder's process has ended, this age does. */
const LONGEST_USE_MS = 24 * 3_600_000;

/** Those that are left are removed at exit: n8n ends by `process.exit`, which runs no `finally`. */
function foldersInUse(): Set<string> {
	const state = processState();
	if (!state.temporaryFolders)
		process.once('exit', () => foldersInUse().forEach((path) => rmSync(path, WITH_CONTENTS)));
	return (state.temporaryFolders ??= new Set());
}

/** A restarted container gives n8n the ID that it had before. */
function hasEnded(pid: number): boolean {
	try {
		return pid === process.pid || !process.kill(pid, 0);
	} catch (error) {
		return valueAt(error, 'code') === 'ESRCH';
	}
}

async function removeIfLeft(parent: string, name: string): Promise<void> {
	const path = join(parent, name);
	const pid = name.startsWith(HOST_PREFIX) ? parseInt(name.slice(HOST_PREFIX.length)) : 0;
	if ((pid > 0 && hasEnded(pid)) || Date.now() - (await lstat(path)).mtimeMs > LONGEST_USE_MS)
		await rm(path, WITH_CONTENTS);
}

/** Removes what a killed n8n has left. It runs once, before this process has a folder of its own. */
export async function removeLeftFolders(): Promise<void> {
	const removeIn = async (parent: string): Promise<unknown> => {
		const names = (await readdir(parent)).filter((name) => name.startsWith(PREFIX));
		return await Promise.allSettled(names.map((name) => removeIfLeft(parent, name)));
	};
	await (processState().leftFoldersRemoved ??= Promise.allSettled(
		[tmpdir(), sentFilesFolder()].map(removeIn),
	));
}

/** Only n8n's user can open the folder. A failure to remove it must not hide what came of the task. */
export async function inTemporaryFolder<T>(
	parent: string,
	task: (folder: string) => Promise<T>,
): Promise<T> {
	await removeLeftFolders();
	const folder = await mkdtemp(join(parent, `${HOST_PREFIX}${process.pid}-`));
	foldersInUse().add(folder);
	try {
		return await task(folder);
	} finally {
		await rm(folder, WITH_CONTENTS)
			.then(() => foldersInUse().delete(folder))
			.catch(() => {});
	}
}
