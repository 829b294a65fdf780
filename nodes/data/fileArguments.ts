// Binary data to the arguments of a tool.
import { createWriteStream } from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { IBinaryData, IExecuteFunctions } from 'n8n-workflow';
import type { ServerSettings } from '../mcp';
import { Fault, LIMITS } from '../util';
import { plainFileName } from './fileNames';
import { PrivateFolder } from './privateFolder';

type Helpers = Pick<
	IExecuteFunctions['helpers'],
	'getBinaryStream' | 'getBinaryMetadata' | 'getBinaryDataBuffer'
>;

export const FILE_FORMS = ['base64', 'dataUri', 'text', 'path'] as const;
export type FileForm = (typeof FILE_FORMS)[number];

export interface FileToSend {
	binary: IBinaryData;
	as: FileForm;
}

function labelOf({ fileName }: IBinaryData): string {
	return fileName ? `The file "${fileName}"` : 'The file';
}

function megabytes(bytes: number): string {
	return `${Math.ceil((bytes / 2 ** 20) * 10) / 10} MB`;
}

/** Asks the store, as an item's own `bytes` may be missing or stale. */
async function sizeOf(helpers: Helpers, { id, data }: IBinaryData): Promise<number> {
	return id ? (await helpers.getBinaryMetadata(id)).fileSize : Buffer.byteLength(data, 'base64');
}

async function refuseTooLarge(helpers: Helpers, files: FileToSend[]): Promise<void> {
	let inCall = 0;
	for (const { binary, as } of files) {
		const size = await sizeOf(helpers, binary);
		if (as !== 'path') inCall += size;
		const problem = `${labelOf(binary)} has ${megabytes(size)}`;
		if (size > LIMITS.fileByPathBytes) {
			const limit = megabytes(LIMITS.fileByPathBytes);
			throw new Fault('limit', `${problem}, and the limit is ${limit}. Nothing was sent.`);
		}
		if (inCall > LIMITS.filesInCallBytes) {
			throw new Fault(
				'limit',
				`${problem}, and the limit for all files in one call is ${megabytes(LIMITS.filesInCallBytes)}. Nothing was sent. A server that runs beside n8n can take a larger file by its path.`,
			);
		}
	}
}

async function streamOf(helpers: Helpers, { id, data }: IBinaryData): Promise<Readable> {
	return id ? await helpers.getBinaryStream(id) : Readable.from([Buffer.from(data, 'base64')]);
}

async function base64Of(helpers: Helpers, binary: IBinaryData): Promise<string> {
	if (!binary.id) return binary.data;
	return (await helpers.getBinaryDataBuffer(0, binary)).toString('base64');
}

async function textOf(helpers: Helpers, binary: IBinaryData): Promise<string> {
	const decoder = new TextDecoder('utf-8', { fatal: true });
	const read = (bytes?: Buffer): string => {
		try {
			return decoder.decode(bytes, { stream: bytes !== undefined });
		} catch {
			throw new Fault(
				'invalid-arguments',
				`${labelOf(binary)} is not text in UTF-8, and would be damaged if sent as text. Send it as Base64, or save it as UTF-8.`,
			);
		}
	};
	let text = '';
	for await (const bytes of await streamOf(helpers, binary)) text += read(bytes);
	return text + read();
}

async function pathOf(helpers: Helpers, binary: IBinaryData, folder: PrivateFolder) {
	const name = plainFileName(binary.fileName) ?? 'file';
	// Servers tell the format by the extension.
	const extension = name.includes('.') ? undefined : plainFileName(binary.fileExtension);
	const path = await folder.pathFor(extension ? `${name}.${extension}` : name);
	await pipeline(await streamOf(helpers, binary), createWriteStream(path, { mode: 0o600 }));
	return path;
}

/**
 * Runs `call` with the argument that each file becomes, in their order. Sizes are checked before
 * anything is read, and temporary files are gone when it ends. `server` is `serverOfTool(…)`.
 */
export async function withFileArguments<T>(
	helpers: Helpers,
	files: FileToSend[],
	server: ServerSettings | undefined,
	call: (values: string[]) => Promise<T>,
): Promise<T> {
	if (server && server.address.kind !== 'command' && files.some(({ as }) => as === 'path')) {
		throw new Fault(
			'invalid-settings',
			"A file can go by its path only to a server that n8n starts itself, as one behind a URL cannot read n8n's disk. Send it as Base64 or as a Data URI.",
		);
	}
	await refuseTooLarge(helpers, files);
	const folder = new PrivateFolder();
	try {
		const values: string[] = [];
		for (const { binary, as } of files) {
			if (as === 'path') values.push(await pathOf(helpers, binary, folder));
			else if (as === 'text') values.push(await textOf(helpers, binary));
			else {
				const mimeType = (binary.mimeType || 'application/octet-stream').replace(/[\s,]/g, '');
				const head = as === 'dataUri' ? `data:${mimeType};base64,` : '';
				values.push(head + (await base64Of(helpers, binary)));
			}
		}
		return await call(values);
	} finally {
		await folder.remove();
	}
}
