// Content blocks to named binary data.
import type { BinaryHelperFunctions, IBinaryData, IBinaryKeyData } from 'n8n-workflow';
import { type JsonObject, shorten } from '../util';
import { type FileBlock, asFileBlock, decode, fileNameInUri, plainFileName } from './fileBlocks';

type Helpers = Pick<BinaryHelperFunctions, 'prepareBinaryData'>;

const EXTENSION = /\.(?=\d{0,2}[a-z])[a-z\d]{1,10}$/i;
/** Where the first extension that n8n knows for a type is not the one that programs open. */
const USUAL_EXTENSIONS: Record<string, string> = { mpga: 'mp3', oga: 'ogg', qt: 'mov' };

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

/** An item's binary data, as `data`, `data_1`, and so on. */
export function asBinaryData(files: StoredFiles['files']): IBinaryKeyData | undefined {
	if (files.length === 0) return undefined;
	return Object.fromEntries(files.map(({ binary }, index) => [numbered('data', index), binary]));
}
