// n8n asks an agent's toolkits one after another. They share one budget and one reader of results, and
// repeat no instructions. One outside human review searches for those behind it, without approval.
import type { Tool } from '../../mcp';
import {
	askingAgent,
	hasAnswerTool,
	isBehindReview,
	isReviewedTool,
	toolNodeNames,
	toolsBeside,
} from '../../n8n/agentGraph';
import { type ExecutionContext, executionState } from '../../n8n/executionState';
import { type WorkflowNode, nodeOf } from '../../n8n/host';
import { isOn } from '../../n8n/versionDefaults';
import { valueAt } from '../../util';
import { CATALOGUE_CHARACTERS } from '../toolListing';
import { READER, offeredNames } from './toolNames';

/** The most that OpenAI takes in one request. */
const MAX_TOOLS = 128;
/** What to leave for a toolkit that has yet to be asked: its own tools, or a full set. */
const UNASKED = { canSearch: 4, eachByItself: 66 };
/** About what a toolkit costs by search. Tools that cost less are never offered that way. */
const SEARCH_CHARACTERS = 2000;

/** What a toolkit has given an agent. */
export interface Supplied {
	count: number;
	characters: number;
	/** Of the instructions among its tools. */
	pins: string[];
	/** Its server's tools, where they are behind review and offered by search. */
	searched?: Tool[];
	/** The toolkits behind review that it searches for. */
	searchesFor: string[];
}

declare global {
	interface McpToolkitExecutionMembers {
		/** By agent, and then by toolkit. */
		supplied?: Map<string, Map<string, Supplied>>;
	}
}

export function suppliedTo(context: ExecutionContext): Map<string, Supplied> {
	const byAgent = (executionState(context).members.supplied ??= new Map());
	const agent = askingAgent(context);
	return byAgent.get(agent) ?? byAgent.set(agent, new Map()).get(agent);
}

function expectedCount({ parameters: { exposure, include, includeTools } }: WorkflowNode): number {
	if (exposure !== 'all') return UNASKED.canSearch;
	const isListed = include === 'selected' && Array.isArray(includeTools);
	return isListed ? includeTools.length + 2 : UNASKED.eachByItself;
}

/** What the agent's other tools leave for this toolkit's. */
export interface Room {
	count: number;
	characters: number;
	givenPins: string[];
}

export function roomFor(context: ExecutionContext): Room {
	const { name, type } = nodeOf(context);
	let count = MAX_TOOLS - Number(hasAnswerTool(context));
	let characters = CATALOGUE_CHARACTERS;
	const givenPins: string[] = [];
	for (const other of toolsBeside(context, name)) {
		const known = suppliedTo(context).get(other.name);
		const isToolkit = other.type === type;
		count -= known?.count ?? (isToolkit ? expectedCount(other) : 1);
		characters -= known?.characters ?? (isToolkit ? SEARCH_CHARACTERS : 0);
		givenPins.push(...(known?.pins ?? []));
	}
	// Agent 3 asks again at each step, and the tools that a model has seen should stay.
	const before = suppliedTo(context).get(name)?.characters ?? 0;
	return { count, characters: Math.max(characters, before, SEARCH_CHARACTERS), givenPins };
}

/** The asking agent's other toolkits that are behind review. None for one that is there itself. */
export function reviewedBeside(context: ExecutionContext): WorkflowNode[] {
	const { name, type } = nodeOf(context);
	if (isBehindReview(context)) return [];
	return toolsBeside(context, name).filter(
		(other) => other.type === type && isReviewedTool(context, other.name),
	);
}

/**
 * Those of them that need a search. Until one has been asked, its settings tell.
 * @param isLargeServer Whether this toolkit's server, which they mostly share, has too many tools to offer.
 */
export function needingSearch(context: ExecutionContext, isLargeServer: () => boolean): string[] {
	return reviewedBeside(context)
		.filter(({ name, parameters: { exposure, include } }) => {
			const known = suppliedTo(context).get(name);
			if (known) return known.searched !== undefined;
			return (
				exposure === 'search' || (exposure !== 'all' && include !== 'selected' && isLargeServer())
			);
		})
		.map(({ name }) => name);
}

/** Whether the other toolkit, which is outside review, searches for this one or will when it is asked. */
export function isSearchedBy(context: ExecutionContext, other: string): boolean {
	if (!isBehindReview(context) || isReviewedTool(context, other)) return false;
	return suppliedTo(context).get(other)?.searchesFor.includes(nodeOf(context).name) ?? true;
}

export interface Reader {
	/** The name under which the agent is offered the tool. */
	name: string;
	/** The toolkit that offers it. */
	nodeName: string;
	/** Whether that is this one. */
	isOwn: boolean;
	/** Whether other toolkits' results depend on it too. */
	isShared: boolean;
}

/** First a toolkit outside review, then one whose scripts may call, then one that is never skipped. */
export function chooseReader(context: ExecutionContext): Reader {
	const own = nodeOf(context);
	const others = toolsBeside(context, own.name).filter(
		({ type, parameters, typeVersion }) =>
			type === own.type && isOn(parameters.options, 'readLongResults', typeVersion),
	);
	const rank = (node: WorkflowNode): number => {
		const isReviewed = node === own ? isBehindReview(context) : isReviewedTool(context, node.name);
		const has = (option: string): boolean => valueAt(node.parameters, 'options', option) === true;
		return (isReviewed ? 4 : 0) + (has('scriptCalls') ? 0 : 2) + (has('skipUnreachable') ? 1 : 0);
	};
	const [chosen] = [own, ...others].sort((a, b) => rank(a) - rank(b) || (a.name < b.name ? -1 : 1));
	const [name] = offeredNames(chosen.name, [READER], toolNodeNames(context));
	return { name, nodeName: chosen.name, isOwn: chosen === own, isShared: others.length > 0 };
}
