import { nodeNameToToolName } from 'n8n-workflow';
import { lostCalls } from '../n8n/workarounds/reviewedTurn';
import type { JsonObject } from '../util';
import { fitValue } from './fitResult';

/** What to add to the reply of an approved call, so that the model learns of its turn's others. */
export function reportOtherCalls(context: object, maxTokens: number): JsonObject {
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
