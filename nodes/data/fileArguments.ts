// Binary data to the arguments of a tool.
import { isUtf8 } from 'node:buffer';
import { lstat, mkdir, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { IBinaryData, IExecuteFunctions } from 'n8n-workflow';
import { type ServerSettings, folderForSentFiles } from '../mcp';
import { Fault, LIMITS, messageOf } from '../util';
import { isInside, plainFileName, storeLocalFile } from './binary';
import { inTemporaryFolder } from './temporaryFolders';

type Helpers = IExecuteFunctions['helpers'];

export const FILE_FORMS = ['base64', 'dataUri', 'text', 'path'] as const;
export type FileForm = (typeof FILE_FORMS)[number];

export interface FileToSend {
	binary: IBinaryData;
	as: FileForm;
}

/** The copies of the files that a call sends by path. They are gone when it ends. */
export interface Copies {
	folder: string;
	/** Those that the server has changed. */
	edited(): Promise<IBinaryData[]>;
}

function labelOf({ fileName }: IBinaryData): string {
	return fileName ? `The file "${fileName}"` : 'The file';
}

function megabytes(bytes: number): string {
	return `${Math.ceil((bytes / 2 ** 20) * 10) / 10} MB`;
}

/** The size of the files that travel inside the call. Throws where they are too large. */
export async function bytesInCall(helpers: Helpers, files: FileToSend[]): Promise<number> {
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
	return inCall;
}

async function contentOf(helpers: Helpers, { binary, as }: FileToSend): Promise<string> {
	const stored = binary.id ? await helpers.getBinaryDataBuffer(0, binary) : undefined;
	if (as === 'text') {
		const bytes = stored ?? Buffer.from(binary.data, 'base64');
		if (isUtf8(bytes)) return new TextDecoder().decode(bytes);
		throw new Fault(
			'invalid-arguments',
			`${labelOf(binary)} is not text in UTF-8, and would be damaged if sent as text. Send it as Base64, or save it as UTF-8.`,
		);
	}
	const mimeType = (binary.mimeType || 'application/octet-stream').replace(/[\s,]/g, '');
	const head = as === 'dataUri' ? `data:${mimeType};base64,` : '';
	return head + (stored?.toString('base64') ?? binary.data);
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
	// A file's clock is coarse. Set back, it shows an edit however soon that comes.
	const earlier = new Date(Date.now() - 10_000);
	await utimes(path, earlier, earlier);
	return path;
}

/** Changes with every write. Undefined once the server has moved or deleted the file. */
async function versionOf(path: string): Promise<string | undefined> {
	const stats = await lstat(path).catch(() => undefined);
	return stats && `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
}

async function watchCopies(helpers: Helpers, folder: string, paths: string[]): Promise<Copies> {
	const before = await Promise.all(paths.map(versionOf));
	const assertCopy = (real: string): void => {
		if (!isInside(folder, real))
			throw new Fault('not-allowed', 'It is now a link to another file.');
	};
	const edited = async (): Promise<IBinaryData[]> => {
		const now = await Promise.all(paths.map(versionOf));
		const changed = paths.filter((_, at) => now[at] !== undefined && now[at] !== before[at]);
		return await Promise.all(
			changed.map((path) => storeLocalFile(helpers, path, assertCopy)),
		).catch((error: unknown) => {
			const problem = 'The tool ran and changed the file, but that could not be read back.';
			throw new Fault('server-error', `${problem} ${messageOf(error)}`);
		});
	};
	return { folder, edited };
}

/**
 * Runs `call` with the argument that each file becomes, in their order. Sizes are checked before
 * anything is read, and temporary files are gone when it ends. `server` is `serverOfTool(…)`.
 */
export async function withFileArguments<T>(
	helpers: Helpers,
	files: FileToSend[],
	server: ServerSettings | undefined,
	call: (values: string[], copies?: Copies) => Promise<T>,
): Promise<T> {
	const hasPath = files.some(({ as }) => as === 'path');
	if (hasPath && server && server.address.kind !== 'command') {
		throw new Fault(
			'invalid-settings',
			"A file can go by its path only to a server that n8n starts itself, as one behind a URL cannot read n8n's disk. Send it as Base64 or as a Data URI.",
		);
	}
	await bytesInCall(helpers, files);
	if (!hasPath) return await call(await Promise.all(files.map((file) => contentOf(helpers, file))));
	return await inTemporaryFolder(await folderForSentFiles(server), async (folder) => {
		const values: string[] = [];
		for (const [index, file] of files.entries()) {
			if (file.as !== 'path') values.push(await contentOf(helpers, file));
			else values.push(await copyInto(helpers, file.binary, join(folder, `${index + 1}`)));
		}
		const paths = values.filter((_, index) => files[index].as === 'path');
		return await call(values, await watchCopies(helpers, folder, paths));
	});
}
