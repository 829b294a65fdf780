import { readFileSync, statSync } from 'node:fs';
import { type JsonObject, isObject, nestsDeeperThan, parseJson } from '../nodes/util';
import { type MoveOptions, moveCredential } from './credentials';
import { moveWorkflow } from './workflows';

const MAX_MEGABYTES = 256;
const MAX_NESTING = 1000;

export interface MovedFile {
	/** Empty where nothing in the file belongs to the old package. */
	entries: JsonObject[];
	isList: boolean;
	/** The permissions of the original, which may hold secrets. */
	mode: number;
	report: string[];
	hasWorkflows: boolean;
	hasCredentials: boolean;
}

function isWorkflow(entry: JsonObject): boolean {
	return Array.isArray(entry.nodes);
}

function isEntry(entry: unknown): entry is JsonObject {
	return isObject(entry) && (isWorkflow(entry) || typeof entry.type === 'string');
}

function readJson(file: string): unknown {
	const bytes = readFileSync(file);
	let text: string;
	try {
		text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
	} catch {
		throw new Error(`${file} is not UTF-8 text. Export it again with --output, and not with ">".`);
	}
	// The parser's own message would quote the text, and with it perhaps a secret.
	const json = parseJson(text);
	if (json === undefined) {
		throw new Error(`${file} is not valid JSON. Export it again with --output, and not with ">".`);
	}
	if (nestsDeeperThan(json, MAX_NESTING)) {
		throw new Error(`${file} is nested deeper than the limit of ${MAX_NESTING} levels.`);
	}
	return json;
}

/** Only what changes is kept: importing the rest would unpublish workflows and reset tokens. */
export function moveFile(file: string, options: MoveOptions): MovedFile {
	const { size, mode } = statSync(file);
	if (size > MAX_MEGABYTES * 1024 * 1024) {
		throw new Error(
			`${file} is larger than the limit of ${MAX_MEGABYTES} MB. Export with --separate.`,
		);
	}
	const json = readJson(file);
	const entries: unknown[] = Array.isArray(json) ? json : [json];
	if (!entries.every(isEntry)) {
		throw new Error(`${file} is not an export of n8n workflows or credentials.`);
	}

	const report: string[] = [];
	const moved = entries.flatMap((entry) => {
		const notes: string[] = [];
		const move = isWorkflow(entry) ? moveWorkflow : moveCredential;
		const result = move(entry, options, (text) => notes.push(`  - ${text}`));
		const title = `${isWorkflow(entry) ? 'workflow' : 'credential'} "${entry.name ?? file}"`;
		if (result || notes.length > 0) {
			report.push([`${result ? 'Moved' : 'Left'} ${title}`, ...notes].join('\n'));
		}
		return result ? [result] : [];
	});
	return {
		entries: moved,
		isList: Array.isArray(json),
		mode: mode & 0o666,
		report,
		hasWorkflows: moved.some(isWorkflow),
		hasCredentials: !moved.every(isWorkflow),
	};
}
