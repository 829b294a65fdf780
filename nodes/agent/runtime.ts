// The one path of a model's call, for both nodes and every caller.
//
//   AI Agent 3 runs the node for each call                       executeCall
//   AI Agent 2, a sub-agent, the MCP Server Trigger and
//   n8n's Agents invoke a tool that the node has supplied        Supplier.tool
//
// Both go through `runCall`: check the review, read the settings, answer, word a failure. Where the
// answer is that of a server's tool, the arguments go in and the result comes out at `callForModel`.
import { setTimeout as sleep } from 'node:timers/promises';
import {
	type IExecuteFunctions,
	type INodeExecutionData,
	type ISupplyDataFunctions,
	NodeConnectionTypes,
	type NodeOperationError,
	type SupplyData,
	nodeNameToToolName,
} from 'n8n-workflow';
import {
	type ClientSettings,
	ConnectionScope,
	type Outcome,
	callTool,
	describeDeclined,
} from '../mcp';
import { type CallOptions, readCallOptions } from '../n8n/callOptions';
import { CallAttempt } from '../n8n/callRecorder';
import { conversationOf } from '../n8n/conversation';
import { failureForModel, toNodeError } from '../n8n/errors';
import {
	type ExecutionContext,
	executionOf,
	executionState,
	inOwnScope,
} from '../n8n/executionState';
import type { CallItem } from '../n8n/expressions/callItem';
import { ifPresent, nodeOf, readHost } from '../n8n/host';
import { toDataObject } from '../n8n/items';
import { assertAsReviewed } from '../n8n/review';
import { keepIdArgument } from '../n8n/workarounds/idArgument';
import { lostCalls } from '../n8n/workarounds/reviewedTurn';
import { keepHistoriesApart } from '../n8n/workarounds/sharedHistory';
import { padded, paddedText } from '../n8n/workarounds/tokenCount';
import { showAsFailed, showAsSent } from '../n8n/workarounds/toolLog';
import { DEFAULT_RESULT_TOKENS, Fault, type JsonObject, isObject, shorten } from '../util';
import { AgentFiles } from './agentFiles';
import { fitText, fitValue, isHuge } from './fitResult';
import { assertNoMark, withoutSecrets } from './hiddenValues';
import { withResults } from './resultNames';
import { ResultStore } from './resultStore';
import type { Keep } from './withoutBase64';

/** The MCP Server Trigger marks a result that starts with these words as an error. */
const FAILURE_LEAD = 'There was an error: ';
/** AI Agent 3 adds this key to the calls that it replays to the model, which may copy it. */
export const REPLAYED_KEY = 'id';

/** What the node's parameters and credential say, for the item that a call belongs to. */
export interface AgentSettings extends CallOptions {
	context: ExecutionContext;
	scope: ConnectionScope;
	client: ClientSettings;
	files: AgentFiles;
	/** Absent outside an execution, where nothing outlasts a call. */
	results?: ResultStore;
	/** A toolkit's Tool Notes, whose Fields to Keep hold before anything of a result is kept or shown. */
	notes?: { narrowed(result: JsonObject, tool: string): JsonObject };
}

/** A node's part in one call. */
export interface Handler<Settings extends AgentSettings> {
	/** A toolkit's reply is the answer alone. A tool node's is a list of one item, as n8n's own give. */
	kind: 'toolkit' | 'toolNode';
	/** For the audit line and the log. Absent where the call is for no tool, such as a listing. */
	toolName?(): unknown;
	settings(): Promise<Settings>;
	answer(settings: Settings): Promise<string | JsonObject>;
}

interface Reply {
	settings?: AgentSettings;
	/** The answer, or the words for a failure. */
	content: string | JsonObject;
	/** The same as the node's output. */
	json: JsonObject;
	failure?: NodeOperationError;
}

/** n8n's Agents run the node by itself for each call, with no workflow and no execution. */
export function isInN8nAgents(context: ExecutionContext): boolean {
	return context.getMode() === 'internal' && !context.getExecutionId();
}

export async function readSettings(
	context: ExecutionContext,
	item: CallItem,
): Promise<AgentSettings> {
	const options = item.parameter('options');
	const files = new AgentFiles(context, item, options);
	const { scope } = executionState(context);
	const conversation = conversationOf(context);
	const results = conversation && new ResultStore(context, conversation);
	const client = await item.client();
	return { ...readCallOptions(options), context, scope, client, files, results };
}

/** Calls a server's tool with a model's arguments. `render` shapes the result, whose files get names. */
export async function callForModel<T>(
	settings: AgentSettings,
	call: Omit<Parameters<typeof callTool>[2], 'answers'>,
	render: (result: JsonObject, keep: Keep) => T,
): Promise<{ outcome: Outcome; rendered: T }> {
	const { scope, client, files, answers } = settings;
	const narrowed = (result: JsonObject): JsonObject =>
		settings.notes?.narrowed(result, call.name) ?? result;
	// Results go in after files, so that the name of a file in a server's data stays text.
	const send = async (named: JsonObject): Promise<Outcome> => {
		const args = await withResults(settings, call.name, named);
		assertNoMark(args);
		return await callTool(scope, client, { ...call, args, answers, quotable: narrowed });
	};
	const outcome = await files.sending(client, call, send);
	// A huge result takes as long to prepare as to read, so n8n gets a turn in between.
	if ([outcome.result.content, outcome.result.structuredContent].some(isHuge)) await sleep(0);
	const kept = narrowed(withoutSecrets(client, outcome.result));
	const result = await files.namingTexts(kept);
	return {
		outcome: { ...outcome, result: kept },
		rendered: await files.naming((keep) => render(result, keep)),
	};
}

/** The text, with what else the model should know of the call. */
export function withNotes(text: string, { declined, restarted }: Outcome): string {
	const notes = [declined.length > 0 && describeDeclined(declined), restarted];
	return [text, ...notes.filter(Boolean)].join('\n');
}

/** A failure is returned for the model to read: AI Agent 2 turns a thrown one into an empty reply. */
async function runCall<Settings extends AgentSettings>(
	context: ExecutionContext,
	scope: ConnectionScope,
	handler: Handler<Settings>,
): Promise<Reply> {
	let settings: Settings | undefined;
	const { toolName, kind } = handler;
	const attempt = toolName && new CallAttempt(context, toolName);
	try {
		keepIdArgument(context);
		assertAsReviewed(context);
		settings = await handler.settings();
		const client = attempt?.watch(settings.client, (call) => showAsSent(context, call));
		const answer = await handler.answer({ ...settings, scope, client: client ?? settings.client });
		// A listing, a resource or a server's question may hold a key as well.
		const content = withoutSecrets(settings.client, answer);
		const json = kind === 'toolNode' && isObject(content) ? content : { response: content };
		return { settings, content, json };
	} catch (cause) {
		attempt?.recordRefusal(cause);
		const mask = settings?.client.mask;
		const failure = toNodeError(nodeOf(context), cause, 0, mask);
		if (context.getExecutionCancelSignal()?.aborted) throw failure;
		// n8n calls each row of its log by the node's name, so the error has to name the tool.
		const tool = attempt?.tool ?? '';
		if (!failure.message.includes(tool))
			failure.message = `${shorten(tool, 200)}: ${failure.message}`;
		const error = fitText(failureForModel(cause, mask), settings?.maxResultTokens);
		return { settings, content: error, json: { error }, failure };
	}
}

export function notCalledByAgent(): Fault {
	return new Fault(
		'invalid-arguments',
		'No tool was named, as n8n shows the node no arguments of a model. Connect this node to the Tool input of an AI Agent, and run the agent. If an agent did call it, update this package to match your version of n8n.',
	);
}

/** What to add to the reply of an approved call, so that the model learns of its turn's others. */
function reportOtherCalls(context: object, maxTokens: number): JsonObject {
	const calls = lostCalls(context).map(({ node, input, output }) => {
		const { tool = nodeNameToToolName(node), ...args } = input;
		if (!output) return { tool, arguments: args.toolParameters, ran: false };
		// A result has been cut once, and its wrapping must not get it cut again.
		return { tool, arguments: args, ran: true, result: fitValue(output, maxTokens * 2) };
	});
	const note =
		'You made these calls in the same turn as this one. Those that did not run were not approved. Do not repeat those that ran.';
	return calls.length === 0 ? {} : { otherCalls: { note, calls } };
}

/** The node's `execute`. `handlerFor` gets the model's arguments, with n8n's own keys among them. */
export async function executeCall<Settings extends AgentSettings>(
	context: IExecuteFunctions,
	handlerFor: (input: JsonObject) => Handler<Settings>,
): Promise<INodeExecutionData[][]> {
	const input = ifPresent(readHost(context).modelArguments);
	const refused = { settings: async () => await Promise.reject(notCalledByAgent()) };
	const handler = input ? handlerFor(input) : { ...handlerFor({}), ...refused };
	const { scope } = executionState(context);
	const { settings, json, failure } = await runCall(context, scope, handler);
	if (failure) showAsFailed(context, failure);
	const others = reportOtherCalls(context, settings?.maxResultTokens ?? DEFAULT_RESULT_TOKENS);
	const item = { json: toDataObject(padded({ ...json, ...others })), pairedItem: { item: 0 } };
	return [[{ ...item, ...settings?.files.forLog() }]];
}

/** One `supplyData` of a node: the tools that it gives, and their connections. */
export class Supplier {
	/** Outside an execution the tools have connections of their own, until n8n closes them. */
	private readonly own?: ConnectionScope;
	private uses = 0;
	private isClosed: boolean;

	constructor(readonly context: ISupplyDataFunctions) {
		if (!executionOf(context)) this.own = ConnectionScope.forRequest();
		// n8n's Agents never call `closeFunction`, so there each use closes its connections.
		this.isClosed = isInN8nAgents(context);
	}

	async supply(
		tools: (supplier: Supplier) => Promise<unknown>,
		toError: (cause: unknown) => NodeOperationError,
	): Promise<SupplyData> {
		try {
			keepHistoriesApart(this.context);
			return { response: await tools(this), closeFunction: async () => await this.close() };
		} catch (cause) {
			await this.close();
			// n8n would otherwise reword it to "Error in sub-node".
			throw Object.assign(toError(cause), { functionality: 'configuration-node' });
		}
	}

	/** A task that outlasts the closing finishes, and a later one connects anew. */
	async withScope<T>(task: (scope: ConnectionScope) => Promise<T>): Promise<T> {
		if (this.own?.signal.aborted) return await inOwnScope(task);
		this.uses++;
		try {
			return await task(this.own ?? executionState(this.context).scope);
		} finally {
			this.uses--;
			if (this.isClosed) await this.close();
		}
	}

	private async close(): Promise<void> {
		this.isClosed = true;
		if (this.uses === 0) await this.own?.end();
	}

	/**
	 * As much of a LangChain tool as n8n's callers use.
	 * @param handlerFor Gets a context for that call alone, in which `$fromAI` reads its arguments.
	 */
	tool<Settings extends AgentSettings>(
		offer: { name: string; description: string; schema: unknown; isFromToolkit?: boolean },
		handlerFor: (input: unknown, callContext: ISupplyDataFunctions) => Handler<Settings>,
	): object {
		const { context } = this;
		const { isFromToolkit, ...described } = offer;
		const invoke = async (input: unknown): Promise<string> => {
			const runIndex = context.getNextRunIndex();
			const logged = {
				...(isObject(input) ? input : { input }),
				...(isFromToolkit && { tool: offer.name }),
			};
			const call = context.cloneWith({ runIndex, inputData: [[{ json: toDataObject(logged) }]] });
			const handler = handlerFor(input, call);
			const { content, json, failure } = await this.withScope(
				async (scope) => await runCall(call, scope, handler),
			);
			const isToolkit = handler.kind === 'toolkit';
			if (isInN8nAgents(context)) {
				// n8n's Agents keep no log of a node, but show a thrown error as a failed call and tell the model.
				if (failure) throw Object.assign(failure, { message: content });
			} else {
				const output = toDataObject(isToolkit ? json : { response: [json] });
				// The context that read the settings holds their hints, which n8n logs with the output.
				(isToolkit ? context : call).addOutputData(
					NodeConnectionTypes.AiTool,
					runIndex,
					failure ?? [[{ json: output }]],
				);
			}
			if (!isToolkit) return JSON.stringify([padded(json)]);
			if (typeof content !== 'string') return JSON.stringify(padded(content));
			return paddedText(failure ? FAILURE_LEAD + content : content);
		};
		const metadata = {
			...(isFromToolkit && { isFromToolkit }),
			sourceNodeName: nodeOf(context).name,
		};
		return { ...described, invoke, call: invoke, lc_namespace: [], metadata };
	}
}
