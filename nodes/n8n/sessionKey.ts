// Which server's state a node's call builds on: its Session Key, and what a reviewer's approval rests on.
import { createHash } from 'node:crypto';
import type { INodeProperties } from 'n8n-workflow';
import type { ServerSettings } from '../mcp';
import { invalid } from '../settings';
import { Fault, asText, valueAt } from '../util';
import { agentsOf, isReviewNode, toolNodeNames } from './agentGraph';
import { CONNECTION_TYPES } from './credentials/connectionTypes';
import type { ExecutionContext } from './executionState';
import { type WorkflowNode, ifPresent, need, nodeOf, readHost } from './host';

const CHAT_ID = '={{ $json.sessionId }}';

export const sessionKeyOption: INodeProperties = {
	displayName: 'Session Key',
	name: 'sessionKey',
	type: 'string',
	default: CHAT_ID,
	hint: "One server for each key. A chat's own ID is {{ $json.sessionId }}.",
	description:
		"Runs with the same credential and key share one server and what it remembers, such as a login, until the credential's Idle Timeout. Other keys never share it. In queue mode each worker has servers of its own, so a run on another worker starts afresh.",
};

/** What JavaScript writes for a missing value or an object, as in `{{ 'chat-' + $json.id }}`, and n8n for `$execution.id` outside an execution. */
const NO_VALUE = /undefined(?![a-z])|__UNKNOWN__|(?<![A-Za-z\d])(?:null|NaN)$|\[object Object\]/;
/** These words may be part of an address, as in `kim@undefined.io`. Alone before the @, one is a missing value. */
const ADDRESS = /(?<![\w.+-])(?!(?:undefined|null)@)[\w.+-]+@[\w-]+(?:\.[\w-]+)+/g;
/** Code that puts texts together, so that `undefined` may run into the next one. */
const JOINS_TEXTS = /[+`]|\.concat\(/;
/** Typed in a field that is set to Fixed, or without its braces, it is the same for every caller. */
const UNEVALUATED = /\{\{|\$json\b/;
const STATEFUL_OPERATIONS: unknown[] = ['executeTool', 'readResource', 'getPrompt'];
const ADVICE = {
	any: 'Under Options, set it to text or a number that names the chat or the user, such as {{ $json.sessionId }} right after a Chat Trigger, or remove the option.',
	chatId:
		"It reads sessionId, which this item lacks. To try a chat, press Open chat and send a message. If other nodes come after the Chat Trigger, set it to {{ $('name of the trigger').item.json.sessionId }}. Without a chat, set it to a field that names the user, or remove the option.",
	serverTrigger:
		"The MCP Server Trigger has no chat ID. In this node's Options, remove Session Key, or type a fixed text if all callers may share one server.",
};

function enteredKey({ parameters }: WorkflowNode): unknown {
	return valueAt(parameters, 'options', 'sessionKey');
}

function readKey(entered: unknown, value: unknown, isUnderServerTrigger: boolean): string {
	const refusal = (what: string, advice = ADVICE.any): Fault =>
		invalid(
			`Nothing was run, because Session Key ${what}, and different users would then share one server. ${isUnderServerTrigger ? ADVICE.serverTrigger : advice}`,
		);
	if (typeof value !== 'string' && typeof value !== 'number')
		throw refusal('is neither text nor a number');
	if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER)
		throw refusal('is a number too long to be exact, which must be given as text');
	const key = String(value).trim();
	if (key === '' && entered === CHAT_ID) throw refusal('came out empty', ADVICE.chatId);
	if (key === '') throw refusal('came out empty, or a part of it did');
	if (UNEVALUATED.test(key)) throw refusal('holds an expression as fixed text');
	const rest = key.replace(ADDRESS, '@');
	if (NO_VALUE.test(rest) || (JOINS_TEXTS.test(String(entered)) && rest.includes('undefined')))
		throw refusal('came out as a missing value or an object');
	return key;
}

/** The same for two tool nodes that may build on each other's calls. */
function serverOf({ type, disabled, parameters, credentials }: WorkflowNode): string | undefined {
	const isToolNode =
		type.endsWith('.mcpClientTool') && STATEFUL_OPERATIONS.includes(parameters.operation);
	if (disabled || !(isToolNode || type.endsWith('.mcpToolkit'))) return undefined;
	const chosen = CONNECTION_TYPES.find(
		({ value }) => value === (parameters.connectionType ?? 'cmd'),
	);
	const id = chosen && credentials?.[chosen.credential]?.id;
	return id ? `${id} ${asText(parameters.uriOverride)}` : undefined;
}

/** The node with a key and the one without would each get a server of their own. */
function assertKeyOnAllOrNone(context: ExecutionContext, node: WorkflowNode): void {
	const server = serverOf(node);
	if (server === undefined) return;
	const workflow = need(readHost(context).workflow, 'Session Key');
	const agents = agentsOf(context, node.name);
	const hasKey = enteredKey(node) !== undefined;
	const other = toolNodeNames(context)
		.flatMap((name) => workflow.node(name) ?? [])
		.filter((one) => (enteredKey(one) !== undefined) !== hasKey && serverOf(one) === server)
		.find(({ name }) => agentsOf(context, name).some((agent) => agents.includes(agent)));
	if (!other) return;
	const [keyed, plain] = hasKey ? [node, other] : [other, node];
	throw invalid(
		`Nothing was run, because "${keyed.name}" has a Session Key and "${plain.name}" has none, though they use one credential. They would talk to two servers, and neither would see what the other did. Under Options, give both the same Session Key, or remove it.`,
	);
}

/** For a call behind human review: the start of the model's turn that asked for it. */
function submittedForReviewAt(context: ExecutionContext, name: string): number | undefined {
	const host = readHost(context);
	const caller = ifPresent(host.ownRun)?.source?.node;
	if (caller === undefined || !isReviewNode(context, caller)) return undefined;
	const check = "the check that an approved call's server has kept its state";
	need(host.flowData, check);
	const [workflow, runs] = [need(host.workflow, check), need(host.runs, check)];
	const starts = agentsOf(context, name)
		.flatMap((agent) => workflow.parents(agent, 'ai_languageModel'))
		.map((model) => runs.at(model, runs.count(model) - 1)?.startTime || 0);
	return Math.max(0, ...starts);
}

/** What ties each of a credential's servers to the node's session. */
export function readSession(
	context: ExecutionContext,
	parameter: (name: string) => unknown,
	isUnderServerTrigger: boolean,
): Partial<ServerSettings> {
	const node = nodeOf(context);
	const entered = enteredKey(node);
	const session = { submittedForReviewAt: submittedForReviewAt(context, node.name) };
	try {
		assertKeyOnAllOrNone(context, node);
		if (entered === undefined) return session;
		const key = readKey(entered, parameter('options.sessionKey') ?? '', isUnderServerTrigger);
		// It may be long or secret.
		return { ...session, sessionKey: createHash('sha256').update(key, 'utf16le').digest('hex') };
	} catch (refusal) {
		// That trigger answers a failed listing with a bare HTTP 500, but passes on a call's error.
		if (isUnderServerTrigger && refusal instanceof Fault) return { refusal };
		throw refusal;
	}
}
