// Execute Tool for one item of a step: its arguments and files, the call or its pages, and the rows.
import type { IBinaryData } from 'n8n-workflow';
import { type StoredFiles, storeFiles } from '../../data/binary';
import { keysOf, withValueAt } from '../../data/fieldPath';
import { FILE_FORMS, type FileToSend, withFileArguments } from '../../data/fileArguments';
import { chosenPaging, pagesOf } from '../../data/paging';
import { type ResultData, blocksOf, dataOf } from '../../data/resultData';
import { type Row, dataRows, withExtras } from '../../data/rows';
import {
	type Outcome,
	type Progress,
	type ServerSettings,
	callTool,
	readArguments,
	readResource,
	serverOfTool,
	toolNamed,
} from '../../mcp';
import { chosenTool, enteredArguments, toolFormCheck } from '../../n8n/editor/argumentInput';
import { fieldValue } from '../../n8n/editor/fieldValue';
import { formFields } from '../../n8n/editor/formFields';
import { decodeText } from '../../n8n/editor/inertText';
import { describeFailure } from '../../n8n/errors';
import { Fault, type JsonObject, LIMITS, objectsIn, shorten, valueAt } from '../../util';
import { serversKey } from '../batch/rateLimit';
import { type StepRequest, checkAnswered, notesOf, wantsData } from './operation';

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
async function withFiles<T>(
	request: StepRequest,
	tool: string,
	args: JsonObject,
	call: (args: JsonObject) => Promise<T>,
): Promise<T> {
	const files = chosenFiles(request);
	if (files.length === 0) return await call(args);
	const names = files.map(({ name }) => name);
	const server = serverOfTool(request.client, tool);
	return await withFileArguments(request.context.helpers, files, server, async (values) => {
		warnOfUnlisted(request, [...(await fieldsOf(request, tool)).keys()], names);
		return await call(names.reduce((all, name, i) => withValueAt(all, name, values[i]), args));
	});
}

/** Each link once, without its `type`. */
function linksIn(blocks: JsonObject[]): JsonObject[] {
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

/** As the server lists them now. The form that was saved with the node may be out of date. */
async function toolSchema(request: StepRequest, tool: string): Promise<JsonObject> {
	const { batch, scope, client } = request;
	return (await batch.send(request, () => toolNamed(scope, client, tool))).inputSchema;
}

async function fieldsOf(request: StepRequest, tool: string): Promise<Map<string, JsonObject>> {
	const key = `${serversKey(request.client)} ${tool}`;
	if (request.batch.lastForm?.key === key) return request.batch.lastForm.fields;
	const form = formFields(tool, await toolSchema(request, tool));
	const fields = new Map(form.map((field) => [decodeText(field.id), { ...field, removed: false }]));
	request.batch.lastForm = { key, fields };
	return fields;
}

/** Map Automatically. Each value is read as the form's field would read it, so a blank cell is left out. */
async function mappedArguments(request: StepRequest, tool: string): Promise<JsonObject> {
	const fields = await fieldsOf(request, tool);
	const { json } = request.context.getInputData()[request.item];
	const names = [...fields.keys()].filter((name) => Object.hasOwn(json, name));
	if (names.length === 0 && fields.size > 0 && Object.keys(json).length > 0) {
		request.reporter.hint(
			'nothing mapped',
			`No field of item ${request.item} was sent, as none is named like a parameter of the tool: ${shorten([...fields.keys()].join(', '), 500)}. Capitals count.`,
		);
	}
	const values = names.map((name) => [name, fieldValue(json[name], fields.get(name) ?? {})]);
	return Object.fromEntries(values.filter(([, value]) => value !== undefined));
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
	const validateArguments = toolFormCheck(request);
	return await batch.call(request, () =>
		callTool(scope, client, { name, args, answers, progress, validateArguments }),
	);
}

async function toRows(
	request: StepRequest,
	tool: string,
	outcome: Outcome & { data?: ResultData },
): Promise<Row[]> {
	checkAnswered(request, outcome);
	const { result, data } = outcome;
	const blocks = blocksOf(result);
	const rows = wantsData(request)
		? dataRows(request, data ?? dataOf(result, request.readAs))
		: [{ result }];
	const stored = [await storeFiles(request.context.helpers, blocks)];
	const notes = notesOf(outcome);
	const links = linksIn(blocks);
	const server = serverOfTool(request.client, tool);
	if (server && request.options.readLinks === true)
		stored.push(...(await readLinks(request, server, links)));
	else if (links.length > 0 && wantsData(request)) {
		notes.linkedFiles = links;
		const text =
			'The result links to files. To get them, turn on the option Download Linked Files.';
		request.reporter.hint('links', text, 'info');
	}
	return withExtras(request, rows, stored, notes);
}

export async function executeToolInStep(request: StepRequest): Promise<Row[]> {
	const tool = chosenTool(request);
	const paging = chosenPaging(request, request.options.keepPartialPages === true);
	const given =
		request.parameter('toolForm.mappingMode') === 'autoMapInputData'
			? readArguments(await mappedArguments(request, tool))
			: enteredArguments(request);
	const send = async (args: JsonObject): Promise<Outcome> => await call(request, tool, args);

	// A link in the result may point into the temporary folder, so it is read while that exists.
	return await withFiles(request, tool, given, async (args) => {
		if (!paging) return await toRows(request, tool, await send(args));
		const pages: Row[][] = [];
		const paged = { call: send, schema: () => toolSchema(request, tool) };
		for await (const page of pagesOf(request, paged, args, paging))
			pages.push(await toRows(request, tool, page));
		return pages.flat();
	});
}
