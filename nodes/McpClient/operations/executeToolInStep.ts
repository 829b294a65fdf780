import { storeFiles } from '../../data/binary';
import { type Row, dataRows, withExtras } from '../../data/outputItems';
import { chosenPaging, pagesOf } from '../../data/paging';
import { type ResultData, blocksOf, dataOf } from '../../data/resultData';
import { type Outcome, type Progress, callTool, readArguments, serverOfTool } from '../../mcp';
import { chosenTool, enteredArguments, toolFormCheck } from '../../n8n/editor/argumentInput';
import { type JsonObject, shorten } from '../../util';
import { mappedArguments, mapsAutomatically, toolSchema } from '../toolCall/autoMap';
import { linksIn, readLinks, withFiles } from '../toolCall/files';
import type { StepRequest } from './operation';
import { checkAnswered, notesOf, wantsData } from './output';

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
	return await batch.sendToolCall(
		request,
		async () => await callTool(scope, client, { name, args, answers, progress, validateArguments }),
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
	const given = mapsAutomatically(request)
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
