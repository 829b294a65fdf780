// The option File Field: a file that a result holds in a field, as base64 or as a local server's path.
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { IExecuteFunctions } from 'n8n-workflow';
import { type ServerSettings, isWithinAccess } from '../mcp';
import { Fault, type JsonObject, isObject, messageOf, shorten, valueAt } from '../util';
import { type StoredFiles, isInside, storeFiles, storeLocalFile, withoutFileData } from './binary';
import { fieldsAt, keysOf, pathsWhere, valuesAt } from './fieldPath';

export interface FileField {
	name: string;
	helpers: IExecuteFunctions['helpers'];
	server: ServerSettings | undefined;
	/** The temporary folder of the files that this call sent by path. */
	ownFolder?: string;
}

type Files = StoredFiles['files'];

/**
 * `/tmp/a.png`, `/srv/out/a`, `C:\a`, `file:///a`, `out/a.png`. Base64 has no dot and no backslash, but
 * may start with a slash, as a JPEG's does.
 */
const PATH = /^(?:\/(?:[a-z_-]+|Users)\/[^\n=]*|[^\n]*(?:\\[^\n]*|\.\w[\w.-]*)|file:\/\/[^\n]*)$/;
/** Most of these are base64 too, of a few meaningless bytes. */
const WORD_OR_ID = /^(?:[A-Z]?[a-z_-]+|(?:[A-Z][a-z]{2,})+|[A-Z_]+|\d+|[\da-f]{8}-[\da-f-]{27})$/;
const LONGEST_PATH = 4096;
const NAME_KEY = /^(?:file_?name|name|path)$/i;
const TYPE_KEY = /^(?:mime|content|media)[_-]?type$/i;

function refusal({ name }: FileField, problem: string): Fault {
	return new Fault('invalid-settings', `The tool ran, but File Field "${name}" ${problem}`);
}

async function fromPath(field: FileField, given: string): Promise<Files> {
	const { helpers, server, ownFolder } = field;
	const unread = (reason: string): Fault =>
		refusal(field, `names the file "${shorten(given, 300)}", which was not read. ${reason}`);
	if (server?.address.kind !== 'command')
		throw unread(
			"A path is read only from a server that n8n starts itself, as this one's disk is not n8n's.",
		);
	const assertAllowed = async (real: string): Promise<void> => {
		if (isInside(ownFolder, real)) return;
		if (!isWithinAccess(server, real))
			throw new Fault('not-allowed', 'Access in the credential bars the server from that place.');
		if (helpers.isFilePathBlocked(await helpers.resolvePath(real))) {
			throw new Fault(
				'not-allowed',
				"n8n's file rules bar that place. Have the server write to a folder in N8N_RESTRICT_FILE_ACCESS_TO, which is ~/.n8n-files unless n8n's admin has set it.",
			);
		}
	};
	try {
		const path = given.startsWith('file:') ? fileURLToPath(given) : given;
		const whole = resolve(server.address.cwd ?? '', path);
		return [{ block: {}, binary: await storeLocalFile(helpers, whole, assertAllowed) }];
	} catch (error) {
		throw unread(valueAt(error, 'code') === 'ENOENT' ? 'It does not exist.' : messageOf(error));
	}
}

/** The fields beside the content tell the file's name, its type and its encoding. */
async function fromText(field: FileField, text: string, holder: JsonObject): Promise<Files> {
	const beside = (key: RegExp): unknown =>
		Object.entries(holder).find(([name, value]) => key.test(name) && value !== text && value)?.[1];
	const facts = { name: beside(/^file_?name$/i) ?? beside(NAME_KEY), mimeType: beside(TYPE_KEY) };
	const isText = /^(?:utf-?8|text)$/i.test(String(holder.encoding));
	const isEncoded = /^base64/i.test(String(holder.encoding)) || /^\s*data:/i.test(text);
	if (!isText && !isEncoded) {
		const line = text.length <= LONGEST_PATH ? text.trim() : undefined;
		if (line && /^https?:\/\//i.test(line))
			throw refusal(
				field,
				'holds a link. Remove the option, and get the file with an HTTP Request node.',
			);
		if (line && PATH.test(line)) return await fromPath(field, line);
		if (line && WORD_OR_ID.test(line)) throw noFile(field, text);
	}
	if (text === '' && holder.size !== 0) return [];
	const block = { resource: { ...facts, [isText ? 'text' : 'blob']: text } };
	const { files } = await storeFiles(field.helpers, [block]);
	if (files.length === 0) throw noFile(field, text);
	return files;
}

function noFile(field: FileField, value: unknown): Fault {
	const start = JSON.stringify(value).slice(0, 64 * 1024);
	const quoted = shorten(field.server?.mask(start) ?? start, 200);
	return refusal(field, `holds neither base64 nor a path, but: ${quoted}`);
}

async function filesAt(field: FileField, root: unknown, keys: string[]): Promise<Files> {
	const files: Files = [];
	for (const { value, holder = {} } of fieldsAt(root, keys.join('.'))) {
		for (const content of [value].flat()) {
			if (content === null) continue;
			if (typeof content !== 'string') throw noFile(field, content);
			files.push(...(await fromText(field, content, holder)));
		}
	}
	return files;
}

/**
 * Each row without its base64, and with its files. The field is named from the row or from the top of
 * the result. A file outside the rows goes with the first, and a row may have none, as a folder has.
 */
export async function rowsWithFiles(
	field: FileField,
	{ value, rows, splitField }: { value: unknown; rows: JsonObject[]; splitField: string },
): Promise<Array<{ json: JsonObject; files: Files }>> {
	const [keys, split] = [keysOf(field.name), keysOf(splitField)];
	const isFromTop = keys.length > split.length && split.every((key, at) => key === keys[at]);
	const inRow = isFromTop ? keys.slice(split.length) : keys;
	const found: Array<{ json: JsonObject; files: Files }> = [];
	for (const row of rows) {
		const files = await filesAt(field, row, inRow);
		const json = withoutFileData(
			row,
			files.map(({ block }) => block),
		);
		found.push({ json: isObject(json) ? json : row, files });
	}
	if (found.some(({ files }) => files.length > 0)) return found;
	const files = await filesAt(field, value, keys);
	if (files.length > 0) return [{ json: rows[0] ?? {}, files }, ...found.slice(1)];
	if (rows.length === 0) return [];
	if (valuesAt(value, field.name).length > 0) throw refusal(field, 'is empty in its result.');
	const texts = pathsWhere(value, (member) => typeof member === 'string').join(', ');
	const advice =
		texts === ''
			? 'Remove the option to see all of it.'
			: `Its fields with text are: ${shorten(texts, 500)}.`;
	throw refusal(field, `is not in its result. ${advice}`);
}
