// What the user is told of a step's items: progress, hints, and which of them ran.
import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import type { Feedback } from '../../data/rows';
import { escapeHtml } from '../../n8n/editor/inertText';
import { executionState } from '../../n8n/executionState';
import { nodeOf } from '../../n8n/host';
import { LIMITS, describeDuration, tooManyItems } from '../../util';

const EVERY_MS = { browser: 1000, log: 10_000 };
const MAX_HINTS = 5;
const SHOWN_RANGES = 50;

const REPEATS =
	'Running this step again repeats those that ran. To keep their results when an item fails, set On Error to Continue under Settings.';
const HEADINGS = {
	ran: 'Ran',
	/** A call of the item ran, and then a later page or the reading of its result failed. */
	partly: 'Ran, but gave no output',
	unknown: 'May have run',
	failed: 'Failed',
	'not-run': 'Did not run',
};

export type Status = keyof typeof HEADINGS;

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

/** What has come of each item, also across the tries of n8n's Retry On Fail. */
interface BatchProgress {
	runIndex?: number;
	statuses: Status[];
	/** By index, the output of the items that succeeded. A later try does not send these again. */
	outputs: Map<number, INodeExecutionData[]>;
	/** By index, the news of a server's restart that a failed try got. The client tells it only once. */
	restarts: Map<number, string>;
}

declare global {
	interface McpToolkitExecutionMembers {
		/** By name, the latest run of each node with Retry On Fail. */
		retriedSteps?: Map<string, BatchProgress>;
	}
}

/** Retry On Fail runs the whole node again, under the same run index. That try goes on from the last. */
function batchProgress(context: IExecuteFunctions): BatchProgress {
	const { name, retryOnFail } = nodeOf(context);
	const statuses = context.getInputData().map(() => 'not-run' as const);
	const progress: BatchProgress = { statuses, outputs: new Map(), restarts: new Map() };
	if (!retryOnFail) return progress;
	progress.runIndex = context.getWorkflowDataProxy(0).$runIndex;
	const steps = (executionState(context).members.retriedSteps ??= new Map<string, BatchProgress>());
	const last = steps.get(name);
	if (last && last.runIndex === progress.runIndex) return last;
	steps.set(name, progress);
	return progress;
}

/**
 * n8n draws nothing inside a running node. What it does pass on at once is a message to the
 * browser's console, in a run from the editor, and a line in its log.
 */
export class Reporter implements Feedback {
	readonly items: BatchProgress;
	/** How long the batch has been told to pause for a rate limit, in all. */
	pausedMs = 0;
	private done: number;
	private rows = 0;
	private readonly hinted = new Set<string>();
	private readonly shownAt = { browser: performance.now(), log: performance.now() };

	constructor(private readonly context: IExecuteFunctions) {
		this.items = batchProgress(context);
		this.done = this.items.outputs.size;
	}

	/** Shown now and then, so a quick step shows nothing. */
	progress(describe: () => string): void {
		const now = performance.now();
		for (const place of ['browser', 'log'] as const) {
			if (now - this.shownAt[place] < EVERY_MS[place]) continue;
			this.shownAt[place] = now;
			if (place === 'log') this.log(describe());
			else this.context.sendMessageToUI(describe());
		}
	}

	countItem(): void {
		this.done++;
		this.progress(() => this.describeDone());
	}

	countRows(count: number): void {
		if (this.rows + count > LIMITS.items) throw tooManyItems();
		this.rows += count;
	}

	announcePause(ms: number): void {
		const text = `Waiting ${describeDuration(Math.round(ms))} for the server's rate limit. ${this.describeDone()}`;
		this.context.sendMessageToUI(text);
		this.log(text);
	}

	/** For the error of a batch that stops. Items are counted from 0, as n8n does in its title. */
	describeItems(): string {
		const { statuses } = this.items;
		const parts = Object.entries(HEADINGS).flatMap(([status, heading]) => {
			const indexes = statuses.flatMap((other, index) => (other === status ? [index] : []));
			return indexes.length > 0 ? [`${heading}: ${asRanges(indexes)}.`] : [];
		});
		const ran = statuses.filter((status) => status === 'ran' || status === 'partly').length;
		if (ran > 0) parts.push(REPEATS);
		return `${ran} of ${statuses.length} items ran (counted from 0). ${parts.join(' ')}`;
	}

	hint(kind: string, text: string, type: 'info' | 'warning' = 'warning'): void {
		if (this.hinted.has(kind) || this.hinted.size === MAX_HINTS) return;
		this.hinted.add(kind);
		this.context.addExecutionHints({ message: escapeHtml(text), type, location: 'outputPane' });
	}

	private describeDone(): string {
		return `${this.done} of ${this.items.statuses.length} items done`;
	}

	/** As JSON, so that a server's words cannot forge a line of the log. */
	private log(text: string): void {
		const { context } = this;
		const line = { executionId: context.getExecutionId(), node: context.getNode().name, text };
		context.logger.info(`mcp-progress ${JSON.stringify(line)}`);
	}
}
