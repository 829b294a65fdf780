// How a server's files become n8n's binary data: from content blocks, or from the disk.
import { constants } from 'node:fs';
import { open, readlink, realpath } from 'node:fs/promises';
import { basename, sep } from 'node:path';
import { unescape } from 'node:querystring';
import type { BinaryHelperFunctions, IBinaryData, IBinaryKeyData } from 'n8n-workflow';
import { Fault, type JsonObject, LIMITS, isObject, shorten, textOrNothing } from '../util';

const MIME_TYPE = /^[\w.+-]+\/[\w.+-]+/;
const NAME_BYTES = 200;
const DATA_URI = /^\s*data:([^,]{0,200}),/i;
/** `blob` is not in the protocol, but the reference filesystem server sends it. */
const TYPES_WITH_DATA = ['image', 'audio', 'blob'];
/** Without the last, a named pipe would never open. */
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

type Helpers = Pick<BinaryHelperFunctions, 'prepareBinaryData'>;

const EXTENSION = /\.(?=\d{0,2}[a-z])[a-z\d]{1,10}$/i;
/** Where the first extension that n8n knows for a type is not the one that programs open. */
const USUAL_EXTENSIONS: Record<string, string> = { mpga: 'mp3', oga: 'ogg', qt: 'mov' };

interface FileBlock {
	/** What to call it where the server gives no name. */
	kind: string;
	/** Base64 or a data URI; for an embedded text resource, the text. */
	data: string;
	isText: boolean;
	mimeType?: string;
	uri?: string;
	name?: string;
}

function mimeTypeIn(value: unknown): string | undefined {
	return MIME_TYPE.exec(textOrNothing(value) ?? '')?.[0];
}

export function asFileBlock(outer: JsonObject): FileBlock | undefined {
	const block = isObject(outer.resource) ? outer.resource : outer;
	const kind = TYPES_WITH_DATA.find((type) => type === block.type);
	const encoded = textOrNothing(kind ? block.data : block.blob);
	const data = encoded ?? (block === outer ? undefined : textOrNothing(block.text));
	if (data === undefined) return undefined;
	return {
		kind: kind === 'image' || kind === 'audio' ? kind : 'file',
		data,
		isText: encoded === undefined,
		mimeType: mimeTypeIn(block.mimeType),
		uri: textOrNothing(block.uri),
		name: textOrNothing(block.name),
	};
}

/** Node's decoder skips what it does not know, and would make a file of any text. */
function fromBase64(given: string): Buffer | undefined {
	const text = given.trim();
	const padding = text.indexOf('=');
	if (/[^\w+/=\r\n-]/.test(text)) return undefined;
	if (padding !== -1 && !/^=\r?\n?=?$/.test(text.slice(padding, padding + 5))) return undefined;
	const digits = padding === -1 ? text : text.slice(0, padding);
	const count = /[\r\n]/.test(digits) ? digits.replace(/[\r\n]/g, '').length : digits.length;
	return count % 4 === 1 ? undefined : Buffer.from(text, 'base64');
}

/** The file's bytes, or undefined where its data is not base64. */
export function decode(file: FileBlock): { bytes: Buffer; mimeType?: string } | undefined {
	if (file.isText) return { bytes: Buffer.from(file.data), mimeType: file.mimeType };
	const [head = '', declared = ';base64'] = DATA_URI.exec(file.data) ?? [];
	const body = file.data.slice(head.length);
	const bytes = /;\s*base64\s*$/i.test(declared) ? fromBase64(body) : Buffer.from(unescape(body));
	if (!bytes || (bytes.length === 0 && file.kind !== 'file')) return undefined;
	return { bytes, mimeType: mimeTypeIn(declared) ?? file.mimeType };
}

function bare(data: string): string {
	return data.slice(DATA_URI.exec(data)?.[0].length ?? 0);
}

/** The value without the copies of these blocks' base64 that servers also put in their data. */
export function withoutFileData(root: unknown, blocks: JsonObject[]): unknown {
	const copies = blocks.flatMap((block) => {
		const file = asFileBlock(block);
		return file && !file.isText && file.data !== '' ? [bare(file.data)] : [];
	});
	if (copies.length === 0) return root;
	const known = new Set(copies);
	const isKept = (value: unknown): boolean => typeof value !== 'string' || !known.has(bare(value));
	const strip = (value: unknown): unknown => {
		if (Array.isArray(value)) return value.filter(isKept).map(strip);
		if (!isObject(value)) return value;
		const members = Object.entries(value).filter(([, member]) => isKept(member));
		return Object.fromEntries(members.map(([key, member]) => [key, strip(member)]));
	};
	return strip(root);
}

/** Only a plain name that any file system takes, never a path. The end is kept, for its extension. */
export function plainFileName(given: string | undefined): string | undefined {
	const last = given?.split(/[/\\]/).at(-1) ?? '';
	const characters = [...last.slice(-NAME_BYTES).replace(/[\p{C}<>:"|?*]/gu, '_')];
	while (Buffer.byteLength(characters.join('')) > NAME_BYTES) characters.shift();
	return characters.join('').replace(/^[.\s]+|[.\s]+$/g, '') || undefined;
}

export function fileNameInUri(uri: string | undefined): string | undefined {
	if (uri === undefined || /^data:/i.test(uri)) return undefined;
	const last = uri
		.split(/[?#]/)[0]
		.split(/[/\\:]/)
		.findLast((part) => part !== '');
	return plainFileName(unescape(last ?? ''));
}

export interface StoredFiles {
	/** In the order of the blocks, but embedded text last. `block` is the one that it came from. */
	files: Array<{ block: JsonObject; binary: IBinaryData }>;
	/** A description of each block whose data is not base64, and which is therefore no file. */
	unreadable: JsonObject[];
}

function numbered(name: string, index: number): string {
	return index === 0 ? name : `${name}_${index}`;
}

async function store(
	helpers: Helpers,
	file: FileBlock,
	index: number,
): Promise<IBinaryData | undefined> {
	const decoded = decode(file);
	if (!decoded) return undefined;
	const given = [plainFileName(file.name), fileNameInUri(file.uri)].flatMap((name) => name ?? []);
	const whole = given.find((name) => EXTENSION.test(name));
	const binary = await helpers.prepareBinaryData(decoded.bytes, whole, decoded.mimeType);
	if (whole) return binary;
	// Without a name, n8n shows no Download button.
	const known = binary.fileExtension ?? (file.isText ? 'txt' : undefined);
	const subtype = /\/(?:x-)?([a-z\d]{2,4})$/.exec(binary.mimeType)?.[1];
	const fileExtension = known ? (USUAL_EXTENSIONS[known] ?? known) : (subtype ?? 'bin');
	const stem = given[0] ?? numbered(file.kind, index);
	return { ...binary, fileName: `${stem}.${fileExtension}`, fileExtension };
}

/** Stores the images, audio, blobs and embedded text resources among the blocks. */
export async function storeFiles(helpers: Helpers, blocks: JsonObject[]): Promise<StoredFiles> {
	const stored: StoredFiles = { files: [], unreadable: [] };
	const found = blocks.flatMap((block) => {
		const file = asFileBlock(block);
		return file ? [{ block, file }] : [];
	});
	// Text comes last, so that `data` is the picture where a result holds both.
	found.sort((a, b) => Number(a.file.isText) - Number(b.file.isText));
	for (const { block, file } of found) {
		const binary = await store(helpers, file, stored.files.length);
		if (binary) stored.files.push({ block, binary });
		else {
			stored.unreadable.push({
				error: `The server sent this ${file.kind} in a form that is not base64, so it was not made a file.`,
				mimeType: file.mimeType,
				uri: file.uri,
				data: shorten(file.data, 2000),
			});
		}
	}
	return stored;
}

export function isInside(folder: string | undefined, path: string): boolean {
	return folder !== undefined && path.startsWith(folder + sep);
}

/** A server chose the path. `assertAllowed` gets it without links, and throws where it is barred. */
export async function storeLocalFile(
	helpers: Helpers,
	path: string,
	assertAllowed: (real: string) => Promise<void> | void,
): Promise<IBinaryData> {
	const real = await realpath(path);
	await assertAllowed(real);
	const file = await open(real, READ_FLAGS);
	try {
		// A folder on the way may have become a link meanwhile. Linux tells what was opened.
		if (process.platform === 'linux')
			await assertAllowed(await readlink(`/proc/self/fd/${file.fd}`));
		const stats = await file.stat();
		if (!stats.isFile()) throw new Fault('server-error', 'It is a folder or a device, not a file.');
		if (stats.size > LIMITS.fileByPathBytes)
			throw new Fault('limit', `It is over the limit of ${LIMITS.fileByPathBytes / 2 ** 20} MB.`);
		const content = file.createReadStream({ autoClose: false });
		return await helpers.prepareBinaryData(content, plainFileName(basename(path)));
	} finally {
		await file.close();
	}
}

/** An item's binary data, as `data`, `data_1`, and so on. */
export function asBinaryData(files: StoredFiles['files']): IBinaryKeyData | undefined {
	if (files.length === 0) return undefined;
	return Object.fromEntries(files.map(({ binary }, index) => [numbered('data', index), binary]));
}
