// Agent 3 keeps one history for all its items. From its third turn on, the model of every item is
// shown the earlier tool results of the first item that called a tool, in place of its own.
import { type JsonObject, objectsIn, valueAt } from '../../util';
import { type AgentInput, agentInput } from '../agentItems';

const WITHHELD =
	"[This earlier result is left out, as it may be another item's. Call the tool again only if that is harmless.]";

function earlierSteps({ executeData }: AgentInput): JsonObject[] {
	return objectsIn(
		valueAt(executeData, 'metadata', 'subNodeExecutionData', 'metadata', 'previousRequests'),
	);
}

/** For an agent whose items may each be another customer's. */
export function withholdEarlierResults(agent: AgentInput): void {
	if (agent.items.length > 1) for (const step of earlierSteps(agent)) step.observation = WITHHELD;
}

/** What the workflow's builder should know, if results were withheld. */
export function describeWithheldResults(context: object): string[] {
	const agent = agentInput(context);
	if (!agent || !earlierSteps(agent).some(({ observation }) => observation === WITHHELD)) return [];
	return [
		"The model was shown only its latest tool results, because with several items n8n shows one item's earlier results to all. Put a Loop Over Items node with Batch Size 1 before the agent, so that it gets one item at a time.",
	];
}
