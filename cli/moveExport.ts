// Reads what n8n exported, and writes the entries that were moved. An export is a JSON file with one
// workflow or credential, or a list of them, or a folder of such files.
import { isUtf8 } from 'node:buffer';
import { existsSync, mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { type JsonObject, isObject, nestsDeeperThan, parseJson } from '../nodes/util';
import { moveCredential, moveWorkflow } from './rewrite';

const MAX_MEGABYTES = 256;
const MAX_NESTING = 1000;

interface MovedFile {
	target: string;
	/** Empty where nothing in the file belongs to the old package. */
	entries: JsonObject[];
	isList: boolean;
	/** The permissions of the original, which may hold secrets. */
	mode: number;
}

function isWorkflow(entry: JsonObject): boolean {
	return Array.isArray(entry.nodes);
}

function isEntry(entry: unknown): entry is JsonObject {
	return isObject(entry) && (isWorkflow(entry) || typeof entry.type === 'string');
}

function readJson(file: string): unknown {
	if (statSync(file).size > MAX_MEGABYTES * 1024 * 1024) {
		throw new Error(`${file} is over the limit of ${MAX_MEGABYTES} MB. Export with --separate.`);
	}
	const bytes = readFileSync(file);
	const advice = 'Export it again with --output, and not with ">".';
	if (!isUtf8(bytes)) throw new Error(`${file} is not UTF-8 text. ${advice}`);
	// The parser's own message would quote the text, and with it perhaps a secret.
	const json = parseJson(new TextDecoder().decode(bytes));
	if (json === undefined) throw new Error(`${file} is not valid JSON. ${advice}`);
	if (nestsDeeperThan(json, MAX_NESTING)) {
		throw new Error(`${file} is nested deeper than the limit of ${MAX_NESTING} levels.`);
	}
	return json;
}

/** Only what changes is kept: importing the rest would unpublish workflows and reset tokens. */
function moveFile(file: string, target: string, keepIds: boolean, report: string[]): MovedFile {
	const json = readJson(file);
	const entries: unknown[] = Array.isArray(json) ? json : [json];
	if (!entries.every(isEntry)) {
		throw new Error(`${file} is not an export of n8n workflows or credentials.`);
	}
	const moved = entries.flatMap((entry) => {
		const notes: string[] = [];
		const move = isWorkflow(entry) ? moveWorkflow : moveCredential;
		const result = move(entry, keepIds, (text) => notes.push(`  - ${text}`));
		const title = `${isWorkflow(entry) ? 'workflow' : 'credential'} "${entry.name ?? file}"`;
		if (result || notes.length > 0) {
			report.push([`${result ? 'Moved' : 'Left'} ${title}`, ...notes].join('\n'));
		}
		return result ? [result] : [];
	});
	return { target, entries: moved, isList: Array.isArray(json), mode: statSync(file).mode & 0o666 };
}

function jsonFilesIn(folder: string): string[] {
	const names = readdirSync(folder).filter((name) => /^[^.].*\.json$/i.test(name));
	if (names.length === 0) throw new Error(`${folder} holds no .json file.`);
	return names.sort();
}

function nextSteps(imports: Array<[flags: string, file: MovedFile]>, keepIds: boolean): string[] {
	const credentials = imports.filter(([, { entries }]) => !entries.every(isWorkflow));
	const workflows = imports.filter(([, { entries }]) => entries.some(isWorkflow));
	const lines = credentials.map(([flags]) => `Import with: n8n import:credentials ${flags}`);
	const effect = keepIds
		? 'That replaces the old credentials, so move every workflow that uses them.'
		: "That adds them beside the old ones. They belong to n8n's owner unless you add --projectId.";
	if (credentials.length > 0) lines.push(effect);
	if (workflows.length === 0) return lines;
	return lines.concat(
		workflows.map(([flags]) => `Import the credentials first, then: n8n import:workflow ${flags}`),
		'That replaces the workflows of the same IDs. Publish them again afterwards.',
		'Moved nodes have Execute Once on, as the old node handled only the first item.',
		'A tool that reports an error now fails its node, where it used to give "isError": true.',
	);
}

/** Reads everything before it writes anything, and gives the lines to print. */
export function moveExport(input: string, chosen: string | undefined, keepIds: boolean): string[] {
	if (!existsSync(input)) throw new Error(`${input} does not exist. Check the path.`);
	const isFolder = statSync(input).isDirectory();
	const beside = isFolder
		? `${path.resolve(input)}.moved`
		: input.replace(/(?:\.json)?$/i, '.moved.json');
	const output = chosen ?? beside;
	if (existsSync(output)) {
		throw new Error(`${output} exists already, and nothing is overwritten. Name another output.`);
	}

	const paths = isFolder
		? jsonFilesIn(input).map((name) => [path.join(input, name), path.join(output, name)])
		: [[input, output]];
	const report: string[] = [];
	const files = paths.map(([source, target]) => moveFile(source, target, keepIds, report));
	const moved = files.filter(({ entries }) => entries.length > 0);
	if (moved.length === 0) {
		return [...report, `${input} holds nothing to move, so nothing was written.`];
	}

	// With --separate, n8n takes every file of the folder for one entry of the kind that it imports.
	const kinds = new Set(moved.map(({ entries }) => isWorkflow(entries[0])));
	const isSeparate = isFolder && kinds.size === 1 && !moved.some(({ isList }) => isList);
	mkdirSync(path.dirname(output), { recursive: true });
	// The folder's permissions may be all that guards the secrets in it.
	if (isFolder) mkdirSync(output, { mode: statSync(input).mode | 0o700 });
	for (const { target, entries, isList, mode } of moved) {
		// Without --separate, n8n imports credentials only from a list.
		const content = isList || !(isSeparate || isWorkflow(entries[0])) ? entries : entries[0];
		writeFileSync(target, `${JSON.stringify(content, null, 2)}\n`, { flag: 'wx', mode });
	}
	const imports: Array<[string, MovedFile]> = isSeparate
		? [[`--separate --input="${output}"`, moved[0]]]
		: moved.map((file) => [`--input="${file.target}"`, file]);
	const wrote = `Wrote ${output}, which holds only what was moved.`;
	return [...report, '', wrote, ...nextSteps(imports, keepIds)];
}
