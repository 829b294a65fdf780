// A step's files: those of the input item that it sends, and those that a result links to.
import type { IBinaryData } from 'n8n-workflow';
import { type StoredFiles, storeFiles } from '../../data/binary';
import { keysOf, withValueAt } from '../../data/fieldPath';
import { FILE_FORMS, type FileToSend, withFileArguments } from '../../data/fileArguments';
import { type ServerSettings, readResource, serverOfTool } from '../../mcp';
import { describeFailure } from '../../n8n/errors';
import { Fault, type JsonObject, LIMITS, objectsIn, shorten, valueAt } from '../../util';
import type { StepRequest } from './operation';

function binaryNamed({ context, item }: StepRequest, given: unknown): IBinaryData {
	const name = typeof given === 'string' ? given.trim() : given;
	try {
		// n8n knows where a workflow keeps its files, and also takes the file itself from an expression.
		return Reflect.apply(context.helpers.assertBinaryData, context.helpers, [item, name]);
	} catch {
		const names = Object.keys(context.getInputData()[item].binary ?? {});
		const advice =
			names.length > 0
				? `Set Input Binary Field to one of: ${names.join(', ')}.`
				: 'It has no files at all: check that the node before passes on binary data.';
		throw new Fault(
			'invalid-arguments',
			`The input item has no file named "${String(name)}", so nothing was sent. ${advice}`,
		);
	}
}

function chosenFiles(request: StepRequest): Array<FileToSend & { name: string }> {
	const entries = objectsIn(valueAt(request.parameter('files'), 'values'));
	const names = entries.map(({ name }) => String(name ?? '').trim());
	return entries.map(({ binaryProperty = 'data', as: given = 'base64' }, index) => {
		const name = names[index];
		const as = FILE_FORMS.find((form) => form === given);
		const refuse = (problem: string): Fault =>
			new Fault('invalid-settings', `File ${index + 1} under Files to Send ${problem}`);
		if (name === '')
			throw refuse("has no Tool Parameter. Give the name of the tool's parameter that takes it.");
		if (names.indexOf(name) < index)
			throw refuse(
				`would replace another in "${name}". For a list, write ${name}.0 and ${name}.1.`,
			);
		if (!as) throw refuse('needs a choice from the list in Send As.');
		return { name, as, binary: binaryNamed(request, binaryProperty) };
	});
}

/** Most tools ignore a parameter that they do not know, so the file would be lost unseen. */
function warnOfUnlisted({ reporter }: StepRequest, listed: string[], names: string[]): void {
	const stray = names.find((name) => !listed.includes(name) && !listed.includes(keysOf(name)[0]));
	if (stray === undefined || listed.length === 0) return;
	const text = `The tool lists no parameter "${stray}", so it may have ignored the file. Under Files to Send, set Tool Parameter to one of: ${shorten(listed.join(', '), 500)}.`;
	reporter.hint('unlisted parameter', text);
}

/** Runs `call` with the item's files among the arguments. */
export async function withFiles<T>(
	request: StepRequest,
	tool: { name: string; args: JsonObject; listParameters(): Promise<string[]> },
	call: (args: JsonObject) => Promise<T>,
): Promise<T> {
	const files = chosenFiles(request);
	if (files.length === 0) return await call(tool.args);
	const names = files.map(({ name }) => name);
	const server = serverOfTool(request.client, tool.name);
	return await withFileArguments(request.context.helpers, files, server, async (values) => {
		warnOfUnlisted(request, await tool.listParameters(), names);
		return await call(names.reduce((all, name, i) => withValueAt(all, name, values[i]), tool.args));
	});
}

/** Each link once, without its `type`. */
export function linksIn(blocks: JsonObject[]): JsonObject[] {
	const links = blocks.filter(
		({ type, uri }) => type === 'resource_link' && typeof uri === 'string',
	);
	return [...new Map(links.map(({ type: _type, ...link }) => [link.uri, link])).values()];
}

/** From the server that gave the link, and never over the web. */
async function readLink(request: StepRequest, server: ServerSettings, link: JsonObject) {
	const read = () => readResource(request.scope, server, String(link.uri), request.answers);
	const { result } = await request.batch.send(request, read);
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
