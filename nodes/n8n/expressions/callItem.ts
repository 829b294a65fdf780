import type {
	IExecuteFunctions,
	INode,
	INodeExecutionData,
	ISupplyDataFunctions,
} from 'n8n-workflow';
import { type ClientSettings, parseFixedArguments, withSessionKey } from '../../mcp';
import { valueAt } from '../../util';
import { agentInput, isOnlyListing } from '../agentItems';
import { type CredentialSource, clientSettings } from '../credentials/clientSettings';
import { asText } from '../credentials/credentialAddresses';
import { nodeOf } from '../nodeOf';
import { readSessionKey } from '../sessionKey';
import { credentialReader } from './credentialReader';
import { hostChanged, resolveParameter } from './evaluator';
import { askedKeys, expressionsIn } from './expressionText';
import { ruleAt } from './fieldRules';
import { type Candidates, itemsDiffer, resolveFields } from './resolveFields';

type Context = IExecuteFunctions | ISupplyDataFunctions;

/**
 * The item that a call belongs to: under an agent its real item, which the model reaches only
 * through `$fromAI`. What differs by item is refused where the item cannot be known.
 */
export interface CallItem {
	/** A parameter of the node, or null. The name may be a dotted path. */
	parameter(name: string): unknown;
	/** All that the credential, the node's overrides, its Session Key and its Fixed Arguments say. */
	client(): Promise<ClientSettings>;
	/** The item with its binary data. Throws where the call may belong to several. */
	data(): INodeExecutionData;
	/** Every item that the call may belong to. */
	possible(): INodeExecutionData[];
}

/** Under an agent the candidates are the same for any index that n8n passes. */
function candidatesFor(context: Context, node: INode): (itemIndex: number) => Candidates {
	const { name: nodeName, type } = node;
	if (!/(?:Tool|\.mcpToolkit)$/.test(type))
		return (itemIndex) => ({ nodeName, indexes: [itemIndex], agent: undefined });
	const agent = agentInput(context);
	const all = agent?.candidates ?? [];
	const indexes = isOnlyListing(context) ? all.slice(0, 1) : all;
	return () => ({ nodeName, indexes, agent });
}

/** In version 1 a tool node finds in `$json` what it asks of the model, where Agent 3 puts it there. */
function withAskedKeys(context: Context, node: INode, candidates: Candidates): Candidates {
	const { agent } = candidates;
	if (!agent) return candidates;
	const { type, typeVersion, parameters } = node;
	if (typeVersion !== 1 || !type.endsWith('Tool')) return candidates;
	const mixed = context.getInputData()[0]?.json ?? {};
	if (!('toolCallId' in mixed)) return candidates;
	const keys = [...askedKeys(parameters), 'toolCallId'];
	const asked = Object.fromEntries(Object.entries(mixed).filter(([key]) => keys.includes(key)));
	const items = agent.items.map((item) => ({ ...item, json: { ...item.json, ...asked } }));
	return { ...candidates, agent: { ...agent, items } };
}

/** One without an expression is the same for all items, and is read once. */
function parameterReader(
	context: Context,
	node: INode,
): (name: string, candidates: Candidates) => unknown {
	const { parameters } = node;
	const constants = new Map<string, unknown>();
	return (name, candidates) => {
		if (constants.has(name)) return constants.get(name);
		const prefix = name.split('.');
		const entered = valueAt(parameters, ...prefix) ?? null;
		const expressions = expressionsIn(entered, prefix);
		if (expressions.length === 0) {
			// n8n checks and converts a form, and leaves a single value as it is.
			const isSingle = entered === null || typeof entered !== 'object';
			constants.set(name, isSingle ? entered : context.getNodeParameter(name, 0, null));
			return constants.get(name);
		}
		const holdsLimit = expressions.some(({ path }) => ruleAt(path).isLimit);
		const seen = holdsLimit ? candidates : withAskedKeys(context, node, candidates);
		return resolveParameter(context, name, seen.indexes[0] ?? 0, (value, evaluate) =>
			resolveFields(value, prefix, evaluate, seen),
		);
	};
}

/** The one way in which the nodes read their parameters and their credential for a call. */
export function callItems(context: Context): (itemIndex: number) => CallItem {
	const node = nodeOf(context);
	const candidatesAt = candidatesFor(context, node);
	const readParameter = parameterReader(context, node);
	const readCredential = credentialReader(context);
	const { options, fixedArguments } = node.parameters;
	let last:
		{ source: CredentialSource; uri: string; headers: string; client: ClientSettings } | undefined;

	return (itemIndex) => {
		const candidates = candidatesAt(itemIndex);
		const parameter = (name: string): unknown => readParameter(name, candidates);
		const possible = (): INodeExecutionData[] => {
			const items = candidates.agent?.items ?? context.getInputData();
			return candidates.indexes.map((index) => items[index]);
		};
		return {
			parameter,
			possible,
			data() {
				const items = possible();
				if (items.length === 1) return items[0];
				throw items.length === 0 ? hostChanged() : itemsDiffer('the input', items.length);
			},
			async client() {
				const key = readSessionKey(options, () => parameter('options.sessionKey'));
				const source = await readCredential(candidates);
				const uri = asText(parameter('uriOverride'));
				const headers = asText(parameter('headersOverride'));
				if (last?.source !== source || last.uri !== uri || last.headers !== headers) {
					last = { source, uri, headers, client: clientSettings(source, { uri, headers }) };
				}
				const client = withSessionKey(last.client, key);
				if (!fixedArguments) return client;
				const serverNames = client.servers.flatMap(({ name }) => name ?? []);
				return { ...client, fixed: parseFixedArguments(parameter('fixedArguments'), serverNames) };
			},
		};
	};
}
