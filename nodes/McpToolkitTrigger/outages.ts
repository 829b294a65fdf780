import type { ITriggerFunctions, NodeOperationError } from 'n8n-workflow';
import type { Mask } from '../mcp';
import { toNodeError } from '../n8n/errors';

/** Just under an hour, so that each of a row of hourly polls is reported. */
const REMINDER_MS = 55 * 60_000;
/** In the message, as n8n's pop-up leaves the description out. */
const OUTLOOK = 'The workflow is still published, and the trigger keeps trying.';
const DETAIL =
	'It catches up as soon as it gets an answer again. While this lasts, it is reported once an hour.';

/** Turns a failure that lasts into a failed execution, which also starts the error workflow. */
export class Outages {
	/** For each part that is failing, when that is next reported. */
	private readonly dueAt = new Map<string, number>();
	private readonly held = new Map<string, NodeOperationError>();

	/** @param graceMs How long a failure must have lasted. */
	constructor(
		private readonly context: ITriggerFunctions,
		private readonly graceMs: number,
	) {}

	noteSuccess(part: string): void {
		this.dueAt.delete(part);
		this.held.delete(part);
	}

	noteFailure(part: string, cause: unknown, mask?: Mask): void {
		const now = performance.now();
		const dueAt = this.dueAt.get(part) ?? now + this.graceMs;
		this.dueAt.set(part, now < dueAt ? dueAt : now + REMINDER_MS);
		if (now < dueAt) return;
		const error = toNodeError(this.context.getNode(), cause, 0, mask);
		error.message += `\n${OUTLOOK}`;
		error.description = [error.description, DETAIL].filter(Boolean).join('\n');
		// `emitError` would stop the workflow's triggers. In n8n 1.x only a poll can report without that.
		if (this.context.saveFailedExecution) this.context.saveFailedExecution(error);
		else this.held.set(part, error);
	}

	/** For a poll to call, but not the one at activation, which would fail with it. */
	throwHeld(): void {
		for (const [part, error] of this.held) {
			this.held.delete(part);
			throw error;
		}
	}
}
