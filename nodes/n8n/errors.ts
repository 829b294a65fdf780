import { type INode, NodeOperationError } from 'n8n-workflow';
import type { Mask } from '../mcp';
import { Fault, messageOf, shorten, valueAt, withoutColours } from '../util';

const QUOTED_SCHEMA = 8000;
/** n8n 2.41 records an error that holds this word, or is named "…Cancelled…", as a stop by the user. */
const STOP_WORD = 'canceled';

const unmasked: Mask = (text) => text;

/** What a person is told. Faults in the settings come before there is a mask, and quote no value. */
export function describeFailure(error: unknown, mask: Mask = unmasked): string {
	const message = mask(withoutColours(messageOf(error)));
	return error instanceof Fault && error.facts.expectedSchema
		? `${message}\nThe operation List Tools shows what each parameter of the tool takes.`
		: message;
}

/** What a model is told: the same, with the tool's schema where the arguments are to blame. */
export function failureForModel(error: unknown, mask: Mask = unmasked): string {
	const schema = error instanceof Fault && error.facts.expectedSchema;
	const message = mask(withoutColours(messageOf(error)));
	return schema
		? `${message}\nThe tool expects arguments that match this schema: ${shorten(mask(JSON.stringify(schema)), QUOTED_SCHEMA)}`
		: message;
}

/** The cause is left behind on purpose: n8n stores it with the execution, and it is not masked. */
export function toNodeError(
	node: INode,
	error: unknown,
	itemIndex: number,
	mask?: Mask,
): NodeOperationError {
	const message = describeFailure(error, mask);
	const given = error instanceof Error ? valueAt(error, 'description') : undefined;
	const description = typeof given === 'string' ? describeFailure(given, mask) : undefined;
	// The headline breaks off inside that word, and the description has the whole text.
	const stop = message.indexOf(STOP_WORD);
	const headline = stop === -1 ? message : shorten(message, stop + 'cancel'.length);
	const nodeError = new NodeOperationError(node, headline, {
		itemIndex,
		description: stop === -1 ? description : `${message}\n${description ?? ''}`.trimEnd(),
	});
	if (error instanceof Fault && error.code === 'cancelled')
		nodeError.name = 'RequestCancelledError';
	// n8n swaps a message that mentions a code such as ECONNREFUSED for a general sentence.
	nodeError.message = headline;
	return nodeError;
}
