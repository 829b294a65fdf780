import {
	type IExecuteFunctions,
	type ISupplyDataFunctions,
	nodeNameToToolName,
} from 'n8n-workflow';
import { Fault, canonicalJson, isObject, valueAt } from '../util';
import {
	type ToolRun,
	isWorkflowReadable,
	modelInput,
	nodeTypeOf,
	nodesThatRan,
	runIndexOf,
	runsOf,
	toolConsumers,
} from './engineState';
import { nodeOf } from './nodeOf';

function notAsReviewed(): Fault {
	return new Fault(
		'not-allowed',
		'Nothing was run, because this call is not the one that the reviewer was shown. Make the call again by itself, with its arguments as an object in toolParameters, and with no extra "tool", "query" or "approved" key.',
	);
}

function cannotCheck(): Fault {
	return new Fault(
		'not-allowed',
		'Nothing was run, because this version of n8n does not show the node whether a reviewer approved the call. Update this package in Settings > Community Nodes.',
	);
}

/**
 * Of calls made together n8n shows only the first. For the others, and when the wait times out, the
 * review node passes on its input, in which the model may have written `approved` itself.
 */
function isApproval(output: ToolRun['output']): boolean {
	if (!output || Object.hasOwn(output, 'toolCallId')) return false;
	return (output.approved ?? valueAt(output, 'data', 'approved')) === true;
}

/** The call that a reviewer saw and approved, spelled as n8n passes it on to the tool. */
function approvedCall({ input, output }: ToolRun): string | undefined {
	if (!input || !isApproval(output)) return undefined;
	const parameters = input.toolParameters ?? {};
	// n8n shows the reviewer what it finds under `query` in place of the real values.
	const isDisguised = ['tool', 'toolParameters'].some(
		(key) => valueAt(input.query, key) !== undefined,
	);
	if (isDisguised || !isObject(parameters) || Object.hasOwn(parameters, 'tool')) return undefined;
	return canonicalJson({ ...parameters, tool: input.tool });
}

/** The review node's runs since it last let calls through. Calls made together all point at the last. */
function reviewsUpTo(context: object, reviewNode: string, last: number): ToolRun[] {
	const spentUpTo = nodesThatRan(context)
		.flatMap((name) => runsOf(context, name))
		.filter(({ source }) => source.node === reviewNode && source.run < last)
		.reduce((latest, { source }) => Math.max(latest, source.run), -1);
	return runsOf(context, reviewNode).slice(spentUpTo + 1, last + 1);
}

/**
 * Behind human review, throws unless a reviewer approved exactly this call, and it has not run on
 * that approval yet. n8n lets the model's own keys replace both the name shown and the name run.
 */
export function assertAsReviewed(context: IExecuteFunctions | ISupplyDataFunctions): void {
	const node = nodeOf(context);
	const runs = runsOf(context, node.name).slice(0, runIndexOf(context) + 1);
	const source = runs.at(-1)?.source;
	const isReview = (name: string): boolean => nodeTypeOf(context, name).endsWith('HitlTool');
	// These fields are private. Should n8n move them, the check must not lapse unnoticed.
	if (!isWorkflowReadable(context)) throw cannotCheck();
	if (typeof source?.node !== 'string') {
		if (toolConsumers(context, node.name).some(isReview)) throw cannotCheck();
		return;
	}
	if (!isReview(source.node)) return;

	const input = modelInput(context) ?? {};
	// A node that is a single tool reads its values with $fromAI, which looks under `query` first.
	const isSingleTool = node.type.endsWith('Tool');
	if (isSingleTool && (input.tool !== nodeNameToToolName(node.name) || isObject(input.query)))
		throw notAsReviewed();

	const call = canonicalJson(input);
	const approvals = reviewsUpTo(context, source.node, source.run).filter(
		(review) => approvedCall(review) === call,
	);
	if (approvals.length === 0) throw notAsReviewed();
	const uses = runs.filter(
		(run) =>
			run.source.node === source.node &&
			run.source.run === source.run &&
			canonicalJson(run.input) === call,
	);
	if (uses.length > approvals.length) {
		throw new Fault(
			'not-allowed',
			'This call has already run once on its approval, and was not run again.',
		);
	}
}
