// What several toolkits on one agent must agree on. n8n asks them for their tools one after another.
import type { ISupplyDataFunctions } from 'n8n-workflow';
import type { ConnectionScope } from '../mcp';
import { type ToolNode, askingAgent, hasAnswerTool, toolsBeside } from '../n8n/agentGraph';
import { nodeOf } from '../n8n/nodeOf';

/** The most that OpenAI takes in one request. */
const MAX_TOOLS = 128;
/** What to leave for a toolkit that has yet to be asked: its own three tools, or a full set. */
const UNASKED = { canSearch: 3, eachByItself: 65 };

interface Supplied {
	count: number;
	/** The pins of the instructions that it gave. */
	instructions: string[];
}

export interface AgentShare {
	/** How many tools this node may offer. */
	room: number;
	/** The pins of the instructions that the agent gets from another node. */
	given: Set<string>;
	record(supplied: Supplied): void;
}

const ledgers = new WeakMap<ConnectionScope, Map<string, Supplied>>();

function expectedOf({ parameters: { exposure, include, includeTools } }: ToolNode): number {
	if (exposure !== 'all') return UNASKED.canSearch;
	const isListed = include === 'selected' && Array.isArray(includeTools);
	return isListed ? includeTools.length + 1 : UNASKED.eachByItself;
}

export function agentShare(context: ISupplyDataFunctions, scope: ConnectionScope): AgentShare {
	const { name, type } = nodeOf(context);
	const ledger = ledgers.get(scope) ?? new Map<string, Supplied>();
	ledgers.set(scope, ledger);
	const keyOf = (node: string): string => JSON.stringify([askingAgent(context), node]);
	const others = toolsBeside(context, name).map(
		(other): Supplied =>
			ledger.get(keyOf(other.name)) ?? {
				count: other.type === type ? expectedOf(other) : 1,
				instructions: [],
			},
	);
	return {
		room: others.reduce(
			(room, { count }) => room - count,
			MAX_TOOLS - Number(hasAnswerTool(context)),
		),
		given: new Set(others.flatMap(({ instructions }) => instructions)),
		record: (supplied) => void ledger.set(keyOf(name), supplied),
	};
}
