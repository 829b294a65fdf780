import type { ServerAddress } from '../../settings';
import { Fault, type FaultCode, type JsonObject } from '../../util';

export interface CallRecord {
	/** Absent where the name leads to no server. */
	server?: { name?: string; address: ServerAddress };
	tool: string;
	outcome: 'ok' | 'failed' | 'refused' | 'unknown';
	ms: number;
	/** As sent, or as far as they had been prepared when the call was refused. Not masked. */
	args?: JsonObject;
	wasSent?: boolean;
	/** Made by a model's script, and not by the model. */
	isScripted?: boolean;
	/** The code of its fault. */
	reason?: string;
	mask?: (text: string) => string;
}

/** Counts and logs an execution's calls. */
export interface CallRecorder {
	/** The whole budget, where there is one. */
	maxCalls?: number;
	/** Takes one call from the budget, or throws. */
	spend(): void;
	record(call: CallRecord): void;
	/** For the workflow's builder: a limit does less than it seems to. */
	warn(message: string): void;
}

const REFUSALS: FaultCode[] = [
	'not-allowed',
	'tool-withheld',
	'unknown-tool',
	'invalid-arguments',
	'invalid-settings',
];

/** A call is `refused` by this package or its settings, and has `failed` by the server or the way there. */
export function outcomeOf(error: unknown, wasSent = false): Pick<CallRecord, 'outcome' | 'reason'> {
	if (!(error instanceof Fault))
		return { outcome: wasSent ? 'unknown' : 'failed', reason: 'unexpected' };
	const { code: reason, facts } = error;
	if (facts.effect === 'unknown') return { outcome: 'unknown', reason };
	const isRefusal = REFUSALS.includes(reason) && (!wasSent || facts.effect === 'not-run');
	return { outcome: isRefusal ? 'refused' : 'failed', reason };
}
