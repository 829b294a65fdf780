import type { INode, INodeExecutionData } from 'n8n-workflow';
import { type ClientSettings, parseFixedArguments } from '../../mcp';
import { valueAt } from '../../util';
import { isBehindReview, isOnlyListing, isUnderServerTrigger } from '../agentGraph';
import { readAgentInput } from '../agentItems';
import { clientSettings } from '../credentials/clientSettings';
import { credentialReader } from '../credentials/nodeCredential';
import { type ExecutionContext as Context, executionState } from '../executionState';
import { ifPresent, need, nodeOf, readHost } from '../host';
import { readSession } from '../sessionKey';
import { resolveParameter } from '../workarounds/itemEvaluator';
import { expressionsIn, readsModel } from './expressionText';
import { ruleAt } from './fieldRules';
import { type Candidates, itemsDiffer, resolveFields } from './resolveFields';

declare global {
	interface McpToolkitExecutionMembers {
		/** The expressions that are the same for all items of an agent's run. Each item asks again. */
		sameForAllItems?: Set<string>;
	}
}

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
		return (itemIndex) => ({ nodeName, indexes: [itemIndex] });
	const agent = readAgentInput(context);
	const all = ifPresent(agent)?.candidates ?? [];
	const indexes = isOnlyListing(context) ? all.slice(0, 1) : all;
	const agreed =
		indexes.length > 1
			? (executionState(context).members.sameForAllItems ??= new Set())
			: undefined;
	const isRequest = isUnderServerTrigger(context, ifPresent(agent)?.name);
	return () => ({ nodeName, indexes, agent, agreed, isRequest });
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
		const [index = 0] = candidates.indexes;
		const dependent = `the expression in ${ruleAt(expressions[0].path).label}`;
		// Without them, `$fromAI` would give its default for every item but the first.
		if (candidates.agent && index > 0 && expressions.some(({ text }) => readsModel(text)))
			need(readHost(context).modelArguments, dependent);
		const resolved = resolveParameter(context, name, index, (value, evaluate) =>
			resolveFields(value, prefix, evaluate, candidates),
		);
		return need(resolved, dependent);
	};
}

/** The one way in which the nodes read their parameters and their credential for a call. */
export function callItems(context: Context): (itemIndex: number) => CallItem {
	const node = nodeOf(context);
	const candidatesAt = candidatesFor(context, node);
	const readParameter = parameterReader(context, node);
	const readCredential = credentialReader(context);
	const { fixedArguments } = node.parameters;

	return (itemIndex) => {
		const candidates = candidatesAt(itemIndex);
		const parameter = (name: string): unknown => readParameter(name, candidates);
		const possible = (): INodeExecutionData[] => {
			const items =
				need(candidates.agent, "reading the agent's input")?.items ?? context.getInputData();
			return candidates.indexes.map((index) => items[index]);
		};
		return {
			parameter,
			possible,
			data() {
				const items = possible();
				if (items.length === 1) return items[0];
				throw itemsDiffer('the input', items.length);
			},
			async client() {
				const session = readSession(context, parameter, candidates.isRequest === true);
				const settings = clientSettings(await readCredential(candidates), parameter);
				const servers = settings.servers.map((one) => ({ ...one, ...session }));
				const isReviewed = candidates.agent && isBehindReview(context);
				const client = { ...settings, servers, isReviewed };
				if (!fixedArguments) return client;
				const serverNames = servers.flatMap(({ name }) => name ?? []);
				return { ...client, fixed: parseFixedArguments(parameter('fixedArguments'), serverNames) };
			},
		};
	};
}
