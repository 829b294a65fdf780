// What the trigger's events share: reading the node, and reporting a failure that lasts.
import type { IPollFunctions, ITriggerFunctions, NodeOperationError } from 'n8n-workflow';
import type { ClientSettings, ConnectionScope, Mask } from '../mcp';
import { clientSettings } from '../n8n/credentials/clientSettings';
import { readCredential } from '../n8n/credentials/nodeCredential';
import type { NodeValues } from '../n8n/editor/pickers';
import { toNodeError } from '../n8n/errors';

/** Just under an hour, so that each of a row of hourly polls is reported. */
const REMINDER_MS = 55 * 60_000;
/** In the message, as n8n's pop-up leaves the description out. */
const OUTLOOK = 'The workflow is still published, and the trigger keeps trying.';
const DETAIL =
	'It catches up as soon as it gets an answer again. While this lasts, it is reported once an hour.';

export type Context = IPollFunctions | ITriggerFunctions;

/** One call of the node's `poll()`. */
export interface Poll {
	context: IPollFunctions;
	scope: ConnectionScope;
	client: ClientSettings;
}

/** Expressions work only until `trigger()` or `poll()` has returned. */
export function valuesOf(context: Context): NodeValues {
	return {
		parameter: (name) => context.getNodeParameter(name, null),
		entered: context.getNode().parameters,
	};
}

export async function readClient(context: Context): Promise<ClientSettings> {
	return clientSettings(await readCredential(context));
}

/** Someone has just pressed Publish, and is there to see an error. At n8n's own start nobody is. */
export function isPublishedByHand(context: Context): boolean {
	return ['activate', 'create', 'update'].includes(context.getActivationMode());
}

/** Turns a failure that lasts into a failed execution, which also starts the error workflow. */
export class Outages {
	/** For each server or credential that is failing, when that is next reported. */
	private readonly dueAt = new Map<string, number>();
	private readonly unreported = new Map<string, NodeOperationError>();

	/** @param graceMs How long a failure must have lasted. */
	constructor(
		private readonly context: ITriggerFunctions,
		private readonly graceMs: number,
	) {}

	noteSuccess(part: string): void {
		this.dueAt.delete(part);
		this.unreported.delete(part);
	}

	noteFailure(part: string, cause: unknown, mask?: Mask): void {
		const now = performance.now();
		const dueAt = this.dueAt.get(part) ?? now + this.graceMs;
		this.dueAt.set(part, now < dueAt ? dueAt : now + REMINDER_MS);
		if (now < dueAt) return;
		const error = toNodeError(this.context.getNode(), cause, 0, mask);
		error.message += `\n${OUTLOOK}`;
		error.description = [error.description, DETAIL].filter(Boolean).join('\n');
		this.report(part, error);
	}

	report(part: string, error: NodeOperationError): void {
		// `emitError` would stop the workflow's triggers. In n8n 1.x only a poll can report without that.
		if (this.context.saveFailedExecution) this.context.saveFailedExecution(error);
		else this.unreported.set(part, error);
	}

	/** Reports a failure in n8n 1.x. Not for the first poll, as an error there would undo the publishing. */
	throwUnreported(): void {
		for (const [part, error] of this.unreported) {
			this.unreported.delete(part);
			throw error;
		}
	}
}
