// Execute Tool for one item of a step: its arguments, the call or its pages, and the rows.
import { storeFiles } from '../../data/binary';
import { type Row, dataRows, withExtras } from '../../data/outputItems';
import { chosenPaging, pagesOf } from '../../data/paging';
import { type ResultData, blocksOf, dataOf } from '../../data/resultData';
import {
	type Outcome,
	type Progress,
	callTool,
	readArguments,
	serverOfTool,
	toolNamed,
} from '../../mcp';
import { chosenTool, enteredArguments, toolFormCheck } from '../../n8n/editor/argumentInput';
import { fieldValue } from '../../n8n/editor/fieldValue';
import { formFields } from '../../n8n/editor/formFields';
import { decodeText } from '../../n8n/editor/inertText';
import { type JsonObject, shorten } from '../../util';
import { serversKey } from '../batch/rateLimit';
import { type StepRequest, checkAnswered, notesOf, wantsData } from './operation';
import { linksIn, readLinks, withFiles } from './stepFiles';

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
	const rows = wantsData(request) ? dataRows(request, data ?? dataOf(result)) : [{ result }];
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
	const listParameters = async () => [...(await fieldsOf(request, tool)).keys()];

	// A link in the result may point into the temporary folder, so it is read while that exists.
	return await withFiles(request, { name: tool, args: given, listParameters }, async (args) => {
		if (!paging) return await toRows(request, tool, await send(args));
		const pages: Row[][] = [];
		const paged = { call: send, schema: () => toolSchema(request, tool) };
		for await (const page of pagesOf(request, paged, args, paging))
			pages.push(await toRows(request, tool, page));
		return pages.flat();
	});
}
