// A `resource_link` is read from the server that gave it, and never fetched over the web.
import { type StoredFiles, storeFiles } from '../../data/binary';
import { type ServerSettings, readResource } from '../../mcp';
import { describeFailure } from '../../n8n/errors';
import { Fault, type JsonObject, LIMITS, objectsIn } from '../../util';
import type { StepRequest } from '../operations/operation';

/** Each link once, without its `type`. */
export function linksIn(blocks: JsonObject[]): JsonObject[] {
	const links = blocks.filter(
		({ type, uri }) => type === 'resource_link' && typeof uri === 'string',
	);
	return [...new Map(links.map(({ type: _type, ...link }) => [link.uri, link])).values()];
}

async function readLink(request: StepRequest, server: ServerSettings, link: JsonObject) {
	const { result } = await request.batch.send(
		request,
		async () => await readResource(request.scope, server, String(link.uri), request.answers),
	);
	const contents = objectsIn(result.contents);
	const name = contents.length === 1 ? link.name : undefined;
	const blocks = contents.map((content) => ({
		resource: { uri: link.uri, mimeType: link.mimeType, name, ...content },
	}));
	const stored = await storeFiles(request.context.helpers, blocks);
	if (stored.files.length + stored.unreadable.length > 0) return stored;
	throw new Fault('server-error', 'The server gave no content for it.');
}

/** The tool has run, so a link that cannot be read is reported and does not cost the result. */
export async function readLinks(
	request: StepRequest,
	server: ServerSettings,
	links: JsonObject[],
): Promise<StoredFiles[]> {
	const read: StoredFiles[] = [];
	for (const link of links.slice(0, LIMITS.linkedFiles)) {
		try {
			read.push(await readLink(request, server, link));
		} catch (cause) {
			if (!(cause instanceof Fault) || request.scope.signal.aborted) throw cause;
			const error = `The linked file could not be read: ${describeFailure(cause, request.client.mask)}`;
			read.push({ files: [], unreadable: [{ error, uri: link.uri }] });
		}
	}
	const error = `The linked file was not read, as the limit is ${LIMITS.linkedFiles} for one result.`;
	const unreadable = links.slice(LIMITS.linkedFiles).map(({ uri }) => ({ error, uri }));
	return [...read, { files: [], unreadable }];
}
