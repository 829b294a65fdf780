import { type INode, NodeOperationError } from 'n8n-workflow';
import { Fault, type Mask, messageOf } from '../mcp';

/** What a user or a model is told. Faults in the settings come before there is a mask, and quote no value. */
export function describeFailure(error: unknown, mask: Mask = (text) => text): string {
	return mask(messageOf(error));
}

/** The cause is left behind on purpose: n8n stores it with the execution, and it is not masked. */
export function toNodeError(
	node: INode,
	error: unknown,
	itemIndex: number,
	mask?: Mask,
): NodeOperationError {
	const message = describeFailure(error, mask);
	const hasDescription =
		!(error instanceof Fault) && error instanceof Error && 'description' in error;
	const description =
		hasDescription && typeof error.description === 'string'
			? describeFailure(error.description, mask)
			: undefined;
	// n8n records an error that says "canceled", or is named "…Cancelled…", as a stop by the user.
	const respelled = message.replaceAll('canceled', 'cancelled');
	const nodeError = new NodeOperationError(node, respelled, {
		itemIndex,
		description: description ?? (respelled === message ? undefined : message),
	});
	if (error instanceof Fault && error.code === 'cancelled')
		nodeError.name = 'RequestCancelledError';
	// n8n swaps a message that mentions a code such as ECONNREFUSED for a general sentence.
	nodeError.message = respelled;
	return nodeError;
}
