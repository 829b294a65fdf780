import { nodeNameToToolName } from 'n8n-workflow';
import { agentInput } from '../n8n/agentItems';
import { type LostCall, lostCalls } from '../n8n/workarounds/reviewedTurn';
import type { JsonObject } from '../util';
import { fitValue } from './fitResult';

function describe({ node, input, output }: LostCall, maxTokens?: number): JsonObject {
	const { tool = nodeNameToToolName(node), ...args } = input;
	const ran = output !== undefined;
	if (maxTokens === undefined) return { tool, ran };
	const given = ran ? args : args.toolParameters;
	return { tool, arguments: given, ran, ...(ran && { result: fitValue(output, maxTokens) }) };
}

/** What to add to the reply of an approved call, so that the model learns of its turn's others. */
export function reportOtherCalls(context: object, maxTokens: number): JsonObject {
	const calls = lostCalls(context);
	if (calls.length === 0) return {};
	// With several items, a call may be another item's, and so may its result.
	const isOneItem = agentInput(context)?.items.length === 1;
	return {
		otherCalls: {
			note: isOneItem
				? 'You made these calls in the same turn as this one. Those that did not run were not approved. Do not repeat those that ran.'
				: 'These calls were made in the same turn, by you or for another item. The results of those that ran are lost, so check before you repeat one that changes something.',
			// A result has been cut once, and its wrapping must not get it cut again.
			calls: calls.map((call) => describe(call, isOneItem ? maxTokens * 2 : undefined)),
		},
	};
}
