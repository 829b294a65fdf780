import {
	type IExecuteFunctions,
	type ISupplyDataFunctions,
	nodeNameToToolName,
} from 'n8n-workflow';
import { Fault, type JsonObject, canonicalJson, isObject, shorten, valueAt } from '../util';
import { isReviewNode } from './agentGraph';
import {
	type NodeRun,
	type RunData,
	ifPresent,
	need,
	nodeOf,
	notShown,
	readHost,
	refusal,
} from './host';

const CHECK = 'the check for human review';

function notAsReviewed(): Fault {
	return new Fault(
		'not-allowed',
		'Nothing was run, because this call is not the one that the reviewer was shown. Make the call again by itself, with its arguments as an object in toolParameters, and with no extra "tool", "query" or "approved" key.',
	);
}

/**
 * Of calls made together n8n shows only the first. For the others, and when the wait times out, the
 * review node passes on its input, in which the model may have written `approved` itself.
 */
export function isApproval({ output: [answer] }: NodeRun): boolean {
	if (!answer || Object.hasOwn(answer, 'toolCallId')) return false;
	return (answer.approved ?? valueAt(answer, 'data', 'approved')) === true;
}

/** The call that a reviewer saw and approved, spelled as n8n passes it on to the tool. */
function approvedCall(review: NodeRun): string | undefined {
	const { input } = review;
	if (!input || !isApproval(review)) return undefined;
	const parameters = input.toolParameters ?? {};
	// n8n shows the reviewer what it finds under `query` in place of the real values.
	const isDisguised = ['tool', 'toolParameters'].some(
		(key) => valueAt(input.query, key) !== undefined,
	);
	if (isDisguised || !isObject(parameters) || Object.hasOwn(parameters, 'tool')) return undefined;
	return canonicalJson({ ...parameters, tool: input.tool });
}

/** The review node's runs since it last let calls through. Calls made together all point at the last. */
function reviewsUpTo(runs: RunData, last: { node: string; run: number }): NodeRun[] {
	const spentUpTo = runs
		.all()
		.flatMap(({ source }) =>
			source?.node === last.node && source.run < last.run ? source.run : [],
		)
		.reduce((latest, run) => Math.max(latest, run), -1);
	return runs.of(last.node).slice(spentUpTo + 1, last.run + 1);
}

/** The node's runs on the approvals of one turn, up to and with its own. */
export function usesOfApproval(runs: RunData, own: NodeRun & { index: number }): NodeRun[] {
	return runs
		.of(own.node)
		.slice(0, own.index + 1)
		.filter(({ source }) => source?.node === own.source?.node && source?.run === own.source?.run);
}

export function unseenByReviewer(name: string): Fault {
	return new Fault(
		'not-allowed',
		`Nothing was run, because the reviewer saw the name ${name} and not what it stands for. Write the values out, and make the call again.`,
	);
}

/** A reviewer is shown all that the model wrote, so a value that the node would ignore misleads. */
export function refuseUnread(given: JsonObject, read: string[]): void {
	const unread = Object.keys(given).find((key) => !read.includes(key));
	if (unread === undefined) return;
	throw new Fault(
		'not-allowed',
		`Nothing was run, because the reviewer was shown a value for "${shorten(unread, 200)}", which would not be sent. Make the call again without it.`,
	);
}

/**
 * Behind human review, throws unless a reviewer approved exactly this call, and it has not run on
 * that approval yet. n8n lets the model's own keys replace both the name shown and the name run.
 */
export function assertAsReviewed(context: IExecuteFunctions | ISupplyDataFunctions): void {
	const host = readHost(context);
	const node = nodeOf(context);
	const workflow = need(host.workflow, CHECK);
	// Only a call that the engine runs can have been reviewed, and such a call has no parent node.
	const isUnknownReview = (name: string): boolean =>
		!ifPresent(host.parentNode) &&
		workflow.children(name, 'ai_tool').length > 0 &&
		workflow.parents(name, 'ai_languageModel').length === 0;
	const own = ifPresent(host.ownRun);
	const callers = own?.source ? [own.source.node] : workflow.children(node.name, 'ai_tool');
	if (!callers.some((name) => isReviewNode(context, name) || isUnknownReview(name))) return;
	if (!own?.source || !own.input || !isReviewNode(context, own.source.node))
		throw refusal(CHECK, notShown('whether a reviewer approved the call'));

	// A node that is a single tool reads its values with $fromAI, which looks under `query` first.
	const { tool, query } = own.input;
	if (node.type.endsWith('Tool') && (tool !== nodeNameToToolName(node.name) || isObject(query)))
		throw notAsReviewed();

	const runs = need(host.runs, CHECK);
	const call = canonicalJson(own.input);
	const approvals = reviewsUpTo(runs, own.source).filter((review) => approvedCall(review) === call);
	if (approvals.length === 0) throw notAsReviewed();
	const uses = usesOfApproval(runs, own).filter(({ input }) => canonicalJson(input) === call);
	if (uses.length > approvals.length) {
		throw new Fault(
			'not-allowed',
			'This call has already run once on its approval, and was not run again.',
		);
	}
}
