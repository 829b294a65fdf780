// Binary data to the arguments of a tool.
import { createWriteStream, rmSync } from 'node:fs';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { IBinaryData, IExecuteFunctions } from 'n8n-workflow';
import type { ServerSettings } from '../mcp';
import { Fault, LIMITS, processState } from '../util';
import { plainFileName } from './fileBlocks';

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

declare global {
	interface McpToolkitState {
		temporaryFolders?: Set<string>;
	}
}

const WITH_CONTENTS = { recursive: true, force: true, maxRetries: 3 };

/** Those that are left are removed at exit: n8n ends by `process.exit`, which runs no `finally`. */
function temporaryFolders(): Set<string> {
	const state = processState();
	if (!state.temporaryFolders)
		process.once('exit', () => temporaryFolders().forEach((path) => rmSync(path, WITH_CONTENTS)));
	return (state.temporaryFolders ??= new Set());
}

/** Only n8n's user can open it. */
async function makeTemporaryFolder(): Promise<string> {
	const folder = await mkdtemp(join(tmpdir(), 'n8n-mcp-file-'));
	temporaryFolders().add(folder);
	return folder;
}

/** Never fails, as that would hide what came of the call. */
async function removeTemporaryFolder(folder: string): Promise<void> {
	await rm(folder, WITH_CONTENTS)
		.then(() => temporaryFolders().delete(folder))
		.catch(() => {});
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

/** Each file gets a folder of its own, so two may have one name. */
async function copyInto(helpers: Helpers, binary: IBinaryData, folder: string): Promise<string> {
	await mkdir(folder, { mode: 0o700 });
	const name = plainFileName(binary.fileName) ?? 'file';
	// Servers tell the format by the extension.
	const extension = name.includes('.') ? undefined : plainFileName(binary.fileExtension);
	const path = join(folder, extension ? `${name}.${extension}` : name);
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
	const hasPath = files.some(({ as }) => as === 'path');
	if (hasPath && server && server.address.kind !== 'command') {
		throw new Fault(
			'invalid-settings',
			"A file can go by its path only to a server that n8n starts itself, as one behind a URL cannot read n8n's disk. Send it as Base64 or as a Data URI.",
		);
	}
	await refuseTooLarge(helpers, files);
	const folder = hasPath ? await makeTemporaryFolder() : '';
	try {
		const values: string[] = [];
		for (const [index, { binary, as }] of files.entries()) {
			if (as === 'path') values.push(await copyInto(helpers, binary, join(folder, `${index + 1}`)));
			else if (as === 'text') values.push(await textOf(helpers, binary));
			else {
				const mimeType = (binary.mimeType || 'application/octet-stream').replace(/[\s,]/g, '');
				const head = as === 'dataUri' ? `data:${mimeType};base64,` : '';
				values.push(head + (await base64Of(helpers, binary)));
			}
		}
		return await call(values);
	} finally {
		if (hasPath) await removeTemporaryFolder(folder);
	}
}
