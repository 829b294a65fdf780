// When a reviewer approves a call, n8n 2.41 forgets the other calls that the model made in that turn.
// Retired when processHitlResponses, in n8n's LangChain nodes, passes their results on.
import type { JsonObject } from '../../util';
import { isReviewNode } from '../agentGraph';
import { ifPresent, readHost } from '../host';
import { isApproval, usesOfApproval } from '../review';

/** One of them, as the log has it. */
export interface LostCall {
	node: string;
	input: JsonObject;
	/** Absent where the call waited for a review, and did not get its approval. */
	output?: JsonObject[];
}

/** Empty unless this is the first call that runs on the turn's approvals. */
export function lostCalls(context: object): LostCall[] {
	const host = readHost(context);
	const [workflow, runs] = [ifPresent(host.workflow), ifPresent(host.runs)];
	const own = ifPresent(host.ownRun);
	if (!workflow || !runs || !own?.source || !isReviewNode(context, own.source.node)) return [];
	const agent = runs.of(own.source.node).at(-1)?.source?.node;
	if (agent === undefined || usesOfApproval(runs, own).length > 1) return [];

	const models = workflow.parents(agent, 'ai_languageModel');
	const ofAgent = runs.all().filter(({ source }) => source?.node === agent);
	const turnStart = ofAgent
		.filter(({ node }) => models.includes(node))
		.reduce((latest, { startTime }) => Math.max(latest, startTime), -1);
	if (turnStart === -1) return [];

	return ofAgent.flatMap((run) => {
		const { node, input, output } = run;
		if (!input || run.startTime < turnStart) return [];
		if (!isReviewNode(context, node)) return { node, input, output };
		return isApproval(run) ? [] : { node, input };
	});
}
