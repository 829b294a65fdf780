// Execute Tool for one item of a step: its arguments and files, the call or its pages, and the rows.
import { type StoredFiles, asBinaryData, storeFiles } from '../../data/binary';
import type { Copies } from '../../data/fileArguments';
import { type FileField, rowsWithFiles } from '../../data/fileField';
import { chosenPaging, pagesOf } from '../../data/paging';
import { type ResultData, blocksOf, dataOf } from '../../data/resultData';
import { type Row, dataRows, withExtras } from '../../data/rows';
import {
	type Outcome,
	type Progress,
	type ServerSettings,
	callTool,
	readResource,
	serverOfTool,
} from '../../mcp';
import { chosenTool, toolFormCheck } from '../../n8n/editor/argumentInput';
import { describeFailure } from '../../n8n/errors';
import { Fault, type JsonObject, LIMITS, asText, objectsIn, shorten } from '../../util';
import { chosenFiles, withFiles } from './filesToSend';
import { type StepRequest, checkAnswered, notesOf, wantsData } from './operation';
import { refuseLackingField, stepArguments, toolSchema } from './stepArguments';

/** Each link once, without its `type`. */
function linksIn(blocks: JsonObject[]): JsonObject[] {
	const links = blocks.filter(
		({ type, uri }) => type === 'resource_link' && typeof uri === 'string',
	);
	return [...new Map(links.map(({ type: _type, ...link }) => [link.uri, link])).values()];
}

/** From the server that gave the link, and never over the web. */
async function readLink(request: StepRequest, server: ServerSettings, link: JsonObject) {
	const read = () => readResource(request, server, String(link.uri));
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
async function readLinks(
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

function describeProgress({ item, client }: StepRequest, report: Progress): string {
	const amount = [report.progress, report.total].filter((part) => part !== undefined).join(' of ');
	const words = report.message ? ` (${shorten(client.mask(report.message), 200)})` : '';
	return `Item ${item}: progress ${amount}${words}`;
}

async function call(request: StepRequest, name: string, args: JsonObject): Promise<Outcome> {
	const { batch, scope, client, answers, reporter } = request;
	const progress = (report: Progress): void =>
		reporter.progress(() => describeProgress(request, report));
	const validateArguments = (schema: JsonObject): void => {
		toolFormCheck(request)(schema, args);
		refuseLackingField(request, schema, args);
	};
	return await batch.call(request, () =>
		callTool(scope, client, { name, args, answers, progress, validateArguments }),
	);
}

/** The rows of a result, each with the files of its File Field. */
async function readRows(
	request: StepRequest,
	{ result, data }: Outcome & { data?: ResultData },
	place: Pick<FileField, 'server' | 'ownFolder'>,
): Promise<Array<{ json: JsonObject; files?: StoredFiles['files'] }>> {
	const name = asText(request.options.fileField).trim();
	if (name === '' && !wantsData(request)) return [{ json: { result } }];
	const read = data ?? dataOf(result, request.readAs);
	const field = { ...place, name, helpers: request.context.helpers };
	if (!wantsData(request)) {
		const [{ files }] = await rowsWithFiles(field, { ...read, rows: [{}], splitField: '' });
		return [{ json: { result }, files }];
	}
	const rows = dataRows(request, read);
	if (name === '') return rows.map((json) => ({ json }));
	return await rowsWithFiles(field, { ...read, rows, splitField: request.splitField });
}

async function toRows(
	request: StepRequest,
	tool: string,
	outcome: Outcome & { data?: ResultData },
	copies?: Copies,
): Promise<Row[]> {
	checkAnswered(request, outcome);
	const blocks = blocksOf(outcome.result);
	const server = serverOfTool(request.client, tool);
	const rows = await readRows(request, outcome, { server, ownFolder: copies?.folder });
	const edited = ((await copies?.edited()) ?? []).map((binary) => ({ block: {}, binary }));
	const stored = [
		{ files: rows[0]?.files ?? [], unreadable: [] },
		await storeFiles(request.context.helpers, blocks),
		{ files: edited, unreadable: [] },
	];
	const notes = notesOf(outcome);
	const links = linksIn(blocks);
	if (server && request.options.readLinks === true)
		stored.push(...(await readLinks(request, server, links)));
	else if (links.length > 0 && wantsData(request)) {
		notes.linkedFiles = links;
		const text =
			'The result links to files. To get them, turn on the option Download Linked Files.';
		request.reporter.hint('links', text, 'info');
	}
	const later = rows
		.slice(1)
		.map(({ json, files = [] }) => ({ json, binary: asBinaryData(files) }));
	const first = rows.slice(0, 1).map(({ json }) => json);
	return [...withExtras(request, first, stored, notes), ...later];
}

export async function executeToolInStep(request: StepRequest): Promise<Row[]> {
	const tool = chosenTool(request);
	const paging = chosenPaging(request, request.options.keepPartialPages === true);
	const files = chosenFiles(request);
	const given = await stepArguments(request, tool, files);
	const send = async (args: JsonObject): Promise<Outcome> => await call(request, tool, args);

	// A link in the result may point into the temporary folder, so it is read while that exists.
	return await withFiles(request, { tool, args: given, files }, async (args, copies) => {
		if (!paging) return await toRows(request, tool, await send(args), copies);
		const pages: Row[][] = [];
		const paged = { call: send, schema: () => toolSchema(request, tool) };
		for await (const page of pagesOf(request, paged, args, paging))
			pages.push(await toRows(request, tool, page, copies));
		return pages.flat();
	});
}
