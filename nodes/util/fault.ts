export type FaultCode =
	| 'invalid-settings'
	| 'invalid-arguments'
	| 'not-allowed'
	| 'start-failed'
	| 'server-exited'
	| 'unreachable'
	| 'http-status'
	| 'unauthorized'
	| 'session-expired'
	| 'not-mcp'
	| 'connection-lost'
	| 'timeout'
	| 'cancelled'
	| 'limit'
	| 'unknown-tool'
	| 'tool-withheld'
	| 'tool-failed'
	| 'server-error'
	| 'unsupported-revision'
	| 'unexpected';

/** What came of a call that was handed to the server. A fault without one is from before that. */
export type Effect = 'not-run' | 'failed' | 'unknown';

export interface DeclinedQuestion {
	question: string;
	fields: string[];
	/** By field, for those that have them. */
	choices?: Record<string, unknown[]>;
	labels?: Record<string, string>;
	/** A page that the server wants a person to open. It is never fetched. */
	url?: string;
	/** An older server does not say which of several open calls a question belongs to. */
	mayBeForAnotherCall?: true;
}

/** What a decision may rest on. The message is for people, and decides nothing. */
export interface FaultFacts {
	effect?: Effect;
	/** How long the server asked to be left alone. */
	retryAfterMs?: number;
	/** The JSON-RPC error in the answer, where there was one. Its data is not masked. */
	rpc?: { code: number; data?: unknown };
	/** Where the arguments are to blame, the schema that a model is shown. It is not masked. */
	expectedSchema?: Record<string, unknown>;
	declined?: DeclinedQuestion[];
	/** The words in the message that tell of lost state. */
	restarted?: string;
}

const BRAND = Symbol.for('n8n-nodes-mcp-toolkit.fault');

/**
 * A failure with a known cause. The message holds both what happened and what to do next,
 * because an agent passes nothing else on to its model.
 */
export class Fault extends Error {
	override readonly name = 'Fault';

	readonly [BRAND] = true;

	/** @param status The HTTP status or JSON-RPC error code behind the fault, where there is one. */
	constructor(
		readonly code: FaultCode,
		message: string,
		readonly status?: number,
		readonly facts: FaultFacts = {},
	) {
		super(message);
	}

	/** Pooled connections outlive a reload of this package, and throw the class they were made with. */
	static override [Symbol.hasInstance](value: unknown): value is Fault {
		return typeof value === 'object' && value !== null && BRAND in value;
	}

	reworded(message: string, facts?: FaultFacts): Fault {
		return new Fault(this.code, message, this.status, { ...this.facts, ...facts });
	}
}

export function messageOf(error: unknown): string {
	const hasMessage = typeof error === 'object' && error !== null && 'message' in error;
	return String(hasMessage ? error.message : error);
}

export function cancelled(): Fault {
	return new Fault('cancelled', 'The request was cancelled because the execution ended.');
}
