import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { MoveOptions } from './credentials';
import { type MovedFile, moveFile } from './exportFile';

/** One run of n8n's import command. */
type Import = Pick<MovedFile, 'hasCredentials' | 'hasWorkflows'> & { flags: string };

function defaultOutput(input: string, isFolder: boolean): string {
	return isFolder ? `${path.resolve(input)}.moved` : `${input.replace(/\.json$/i, '')}.moved.json`;
}

function jsonFilesIn(folder: string): string[] {
	const names = readdirSync(folder).filter((name) => /^[^.].*\.json$/i.test(name));
	if (names.length === 0) throw new Error(`${folder} holds no .json file.`);
	return names.sort();
}

/** With --separate, n8n takes every file of the folder for one entry of the kind that it imports. */
function suitsSeparate(files: MovedFile[]): boolean {
	return files.every(
		({ isList, hasWorkflows }) => !isList && hasWorkflows === files[0].hasWorkflows,
	);
}

/** Without --separate, n8n imports credentials only from a list. */
function textOf({ entries, isList, hasCredentials }: MovedFile, isSeparate: boolean): string {
	const content = isList || (hasCredentials && !isSeparate) ? entries : entries[0];
	return `${JSON.stringify(content, null, 2)}\n`;
}

function nextSteps(imports: Import[], { keepIds }: MoveOptions): string[] {
	const credentials = imports.filter(({ hasCredentials }) => hasCredentials);
	const workflows = imports.filter(({ hasWorkflows }) => hasWorkflows);
	const forCredentials = [
		...credentials.map(({ flags }) => `Import with: n8n import:credentials ${flags}`),
		keepIds
			? 'That replaces the old credentials, so move every workflow that uses them.'
			: "That adds them beside the old ones. They belong to n8n's owner unless you add --projectId.",
	];
	const forWorkflows = [
		...workflows.map(
			({ flags }) => `Import the credentials first, then: n8n import:workflow ${flags}`,
		),
		'That replaces the workflows of the same IDs. Publish them again afterwards.',
		'Moved nodes have Execute Once on, as the old node handled only the first item.',
		'A tool that reports an error now fails its node, where it used to give "isError": true.',
	];
	return [
		...(credentials.length > 0 ? forCredentials : []),
		...(workflows.length > 0 ? forWorkflows : []),
	];
}

/** Reads everything before it writes anything, and gives the lines to print. */
export function moveExport(
	input: string,
	chosenOutput: string | undefined,
	options: MoveOptions,
): string[] {
	if (!existsSync(input)) throw new Error(`${input} does not exist. Check the path.`);
	const isFolder = statSync(input).isDirectory();
	const output = chosenOutput ?? defaultOutput(input, isFolder);
	if (existsSync(output)) {
		throw new Error(`${output} exists already, and nothing is overwritten. Name another output.`);
	}

	const paths = isFolder
		? jsonFilesIn(input).map((name) => [path.join(input, name), path.join(output, name)])
		: [[input, output]];
	const files = paths.map(([source, target]) => ({ target, ...moveFile(source, options) }));
	const report = files.flatMap((file) => file.report);
	const moved = files.filter(({ entries }) => entries.length > 0);
	if (moved.length === 0) {
		return [...report, `${input} holds nothing to move, so nothing was written.`];
	}

	const isSeparate = isFolder && suitsSeparate(moved);
	mkdirSync(path.dirname(output), { recursive: true });
	// The folder's permissions may be all that guards the secrets in it.
	if (isFolder) mkdirSync(output, { mode: statSync(input).mode | 0o700 });
	for (const file of moved) {
		writeFileSync(file.target, textOf(file, isSeparate), { flag: 'wx', mode: file.mode });
	}
	const imports = isSeparate
		? [{ ...moved[0], flags: `--separate --input="${output}"` }]
		: moved.map((file) => ({ ...file, flags: `--input="${file.target}"` }));
	return [
		...report,
		'',
		`Wrote ${output}, which holds only what was moved.`,
		...nextSteps(imports, options),
	];
}
