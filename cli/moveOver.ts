#!/usr/bin/env node
import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { messageOf } from '../nodes/mcp/fault';
import type { MoveOptions } from './credentials';
import { type MovedFile, moveFile } from './exportFile';

const USAGE = `Usage: n8n-mcp-move-over <export> [<output>] [--keep-ids]

Rewrites workflows and credentials that were made with n8n-nodes-mcp for n8n-nodes-mcp-toolkit.

  <export>    a JSON file exported from n8n, or a folder made with --separate
  <output>    a file or folder that does not exist yet; by default <export> with ".moved" added
  --keep-ids  keep the IDs of credentials, so that importing them replaces the old ones;
              give it for the workflows too`;

function defaultOutput(input: string, isFolder: boolean): string {
	return isFolder ? `${path.resolve(input)}.moved` : `${input.replace(/\.json$/i, '')}.moved.json`;
}

function jsonFilesIn(folder: string): string[] {
	const names = readdirSync(folder).filter((name) => /^[^.].*\.json$/i.test(name));
	if (names.length === 0) throw new Error(`${folder} holds no .json file.`);
	return names.sort();
}

function nextSteps(files: MovedFile[], source: string, { keepIds }: MoveOptions): string[] {
	const credentials = [
		`Import with: n8n import:credentials ${source}`,
		keepIds
			? 'That replaces the old credentials, so move every workflow that uses them.'
			: "That adds them beside the old ones. They belong to n8n's owner unless you add --projectId.",
	];
	const workflows = [
		`Import the credentials first, then: n8n import:workflow ${source}`,
		'That replaces the workflows of the same IDs. Publish them again afterwards.',
		'Moved nodes have Execute Once on, as the old node handled only the first item.',
		'A tool that reports an error now fails its node, where it used to give "isError": true.',
	];
	return [
		...(files.some(({ hasCredentials }) => hasCredentials) ? credentials : []),
		...(files.some(({ hasWorkflows }) => hasWorkflows) ? workflows : []),
	];
}

/** Reads everything before it writes anything, and gives the lines to print. */
function moveOver(input: string, chosenOutput: string | undefined, options: MoveOptions): string[] {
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
	if (files.every(({ text }) => text === undefined)) {
		return [...report, `${input} holds nothing to move, so nothing was written.`];
	}

	mkdirSync(isFolder ? output : path.dirname(output), { recursive: true });
	for (const { target, text, mode } of files) {
		if (text !== undefined) writeFileSync(target, text, { flag: 'wx', mode });
	}
	const source = `${isFolder ? '--separate ' : ''}--input="${output}"`;
	return [
		...report,
		'',
		`Wrote ${output}, which holds only what was moved.`,
		...nextSteps(files, source, options),
	];
}

function main(): string {
	const { values, positionals } = parseArgs({
		allowPositionals: true,
		options: { 'keep-ids': { type: 'boolean' }, help: { type: 'boolean', short: 'h' } },
	});
	if (values.help) return USAGE;
	if (positionals.length < 1 || positionals.length > 2) throw new Error(USAGE);
	const [input, output] = positionals;
	return moveOver(input, output, { keepIds: values['keep-ids'] === true }).join('\n');
}

try {
	console.log(main());
} catch (error) {
	console.error(messageOf(error));
	process.exitCode = 1;
}
