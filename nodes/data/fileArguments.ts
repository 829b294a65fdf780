// Binary data to the arguments of a tool.
import { isUtf8 } from 'node:buffer';
import { rmSync } from 'node:fs';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { IBinaryData, IExecuteFunctions } from 'n8n-workflow';
import type { ServerSettings } from '../mcp';
import { Fault, LIMITS, processState } from '../util';
import { plainFileName } from './binary';

type Helpers = IExecuteFunctions['helpers'];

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

async function refuseTooLarge(helpers: Helpers, files: FileToSend[]): Promise<void> {
	let inCall = 0;
	for (const { binary, as } of files) {
		// Asks the store, as an item's own `bytes` may be missing or stale.
		const stored = binary.id ? await helpers.getBinaryMetadata(binary.id) : undefined;
		const size = stored?.fileSize ?? Buffer.byteLength(binary.data, 'base64');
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

async function bytesOf(helpers: Helpers, binary: IBinaryData): Promise<Buffer> {
	if (!binary.id) return Buffer.from(binary.data, 'base64');
	return await helpers.getBinaryDataBuffer(0, binary);
}

async function textOf(helpers: Helpers, binary: IBinaryData): Promise<string> {
	const bytes = await bytesOf(helpers, binary);
	if (isUtf8(bytes)) return new TextDecoder().decode(bytes);
	throw new Fault(
		'invalid-arguments',
		`${labelOf(binary)} is not text in UTF-8, and would be damaged if sent as text. Send it as Base64, or save it as UTF-8.`,
	);
}

/** Each file gets a folder of its own, so two may have one name. */
async function copyInto(helpers: Helpers, binary: IBinaryData, folder: string): Promise<string> {
	await mkdir(folder, { mode: 0o700 });
	const name = plainFileName(binary.fileName) ?? 'file';
	// Servers tell the format by the extension.
	const extension = name.includes('.') ? undefined : plainFileName(binary.fileExtension);
	const path = join(folder, extension ? `${name}.${extension}` : name);
	const { id, data } = binary;
	const content = id ? await helpers.getBinaryStream(id) : Buffer.from(data, 'base64');
	await writeFile(path, content, { mode: 0o600 });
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
	// Only n8n's user can open a folder that mkdtemp makes.
	const folder = hasPath ? await mkdtemp(join(tmpdir(), 'n8n-mcp-file-')) : '';
	if (hasPath) temporaryFolders().add(folder);
	try {
		const values: string[] = [];
		for (const [index, { binary, as }] of files.entries()) {
			if (as === 'path') values.push(await copyInto(helpers, binary, join(folder, `${index + 1}`)));
			else if (as === 'text') values.push(await textOf(helpers, binary));
			else {
				const mimeType = (binary.mimeType || 'application/octet-stream').replace(/[\s,]/g, '');
				const head = as === 'dataUri' ? `data:${mimeType};base64,` : '';
				const base64 = binary.id
					? (await bytesOf(helpers, binary)).toString('base64')
					: binary.data;
				values.push(head + base64);
			}
		}
		return await call(values);
	} finally {
		if (hasPath) await removeTemporaryFolder(folder);
	}
}
