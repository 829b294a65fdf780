import type { IBinaryKeyData, IExecuteFunctions } from 'n8n-workflow';
import { type JsonObject, isObject, textOrNothing } from '../../mcp';

const MIME_TYPE = /^[\w.+-]+\/[\w.+-]+/;

/** Only a plain file name is taken from a server's URI, never a path. */
function fileNameOf(uri: unknown): string | undefined {
	const last = textOrNothing(uri)
		?.split(/[?#]/)[0]
		.split(/[/\\:]/)
		.pop();
	return (
		last
			?.replace(/[^\p{L}\d._ -]/gu, '_')
			.replace(/^\.+/, '')
			.slice(-100) || undefined
	);
}

function base64Of(block: JsonObject): string | undefined {
	return textOrNothing(block.type === 'image' || block.type === 'audio' ? block.data : block.blob);
}

/** The images, audio and blobs among content blocks, as `data`, `data_1`, and so on. */
export async function binaryOf(
	context: IExecuteFunctions,
	blocks: JsonObject[],
): Promise<IBinaryKeyData | undefined> {
	const binary: IBinaryKeyData = {};
	let count = 0;
	for (const outer of blocks) {
		const block = isObject(outer.resource) ? outer.resource : outer;
		const base64 = base64Of(block);
		if (base64 === undefined) continue;
		binary[count === 0 ? 'data' : `data_${count}`] = await context.helpers.prepareBinaryData(
			Buffer.from(base64, 'base64'),
			fileNameOf(block.uri),
			MIME_TYPE.exec(textOrNothing(block.mimeType) ?? '')?.[0],
		);
		count++;
	}
	return count > 0 ? binary : undefined;
}
