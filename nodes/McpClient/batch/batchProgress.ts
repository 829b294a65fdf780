// What has come of each item of a step, also across the tries of n8n's Retry On Fail.
import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { executionState } from '../../n8n/executionState';
import { nodeOf } from '../../n8n/host';

const SHOWN_RANGES = 50;

const HEADINGS = {
	ran: 'Ran',
	/** A call of the item ran, and then a later page or the reading of its result failed. */
	partly: 'Ran, but gave no output',
	unknown: 'May have run',
	failed: 'Failed',
	'not-run': 'Did not run',
};

function asRanges(indexes: number[]): string {
	const ranges: Array<[number, number]> = [];
	for (const index of indexes) {
		const last = ranges.at(-1);
		if (last?.[1] === index - 1) last[1] = index;
		else ranges.push([index, index]);
	}
	const shown = ranges
		.slice(0, SHOWN_RANGES)
		.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`));
	const more = ranges.length > SHOWN_RANGES ? ` and more, ${indexes.length} in all` : '';
	return shown.join(', ') + more;
}

export class BatchProgress {
	readonly statuses: Array<keyof typeof HEADINGS>;
	/** By index, the output of the items that succeeded. A later try does not send these again. */
	readonly outputs = new Map<number, INodeExecutionData[]>();
	/** By index, the news of a server's restart that a failed try got. The client tells it only once. */
	readonly restarts = new Map<number, string>();

	constructor(itemCount: number) {
		this.statuses = Array.from({ length: itemCount }, () => 'not-run');
	}

	/** Items are counted from 0, as n8n does in the title of an error. */
	describe(): string {
		const { statuses } = this;
		const parts = Object.entries(HEADINGS).flatMap(([status, heading]) => {
			const indexes = statuses.flatMap((other, index) => (other === status ? [index] : []));
			return indexes.length > 0 ? [`${heading}: ${asRanges(indexes)}.`] : [];
		});
		const ran = statuses.filter((status) => status === 'ran' || status === 'partly').length;
		if (ran > 0)
			parts.push(
				'Running this step again repeats those that ran. To keep their results when an item fails, set On Error to Continue under Settings.',
			);
		return `${ran} of ${statuses.length} items ran (counted from 0). ${parts.join(' ')}`;
	}
}

declare global {
	interface McpToolkitExecutionMembers {
		/** By name, the latest run of each node with Retry On Fail. */
		retriedSteps?: Map<string, { runIndex: number; progress: BatchProgress }>;
	}
}

/** Retry On Fail runs the whole node again, under the same run index. That try goes on from the last. */
export function batchProgress(context: IExecuteFunctions): BatchProgress {
	const { name, retryOnFail } = nodeOf(context);
	const progress = new BatchProgress(context.getInputData().length);
	if (!retryOnFail) return progress;
	const runIndex: number = context.getWorkflowDataProxy(0).$runIndex;
	const { members } = executionState(context);
	const last = members.retriedSteps?.get(name);
	if (last?.runIndex === runIndex) return last.progress;
	(members.retriedSteps ??= new Map()).set(name, { runIndex, progress });
	return progress;
}
