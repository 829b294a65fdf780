import type { ServerAddress } from '../../settings';
import { Fault, type FaultCode, type JsonObject } from '../../util';

export interface CallRecord {
	/** Absent where the name leads to no server. */
	server?: { name?: string; address: ServerAddress };
	/** Absent for a tool's call. */
	method?: 'resources/read' | 'prompts/get';
	/** With a `method`, the resource's URI or the prompt's name. */
	tool: string;
	result?: JsonObject;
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

/** What is known of a call while it runs. */
export type OpenRecord = Omit<CallRecord, 'outcome' | 'ms'>;

/** Runs the call, which adds to the record as it goes, and records what came of it. */
export async function recorded<T>(
	{ recorder, mask }: Pick<CallRecord, 'mask'> & { recorder?: CallRecorder },
	record: OpenRecord,
	call: () => Promise<T>,
): Promise<T> {
	const start = performance.now();
	let outcome: ReturnType<typeof outcomeOf> = { outcome: 'ok' };
	try {
		return await call();
	} catch (error) {
		outcome = outcomeOf(error, record.wasSent);
		throw error;
	} finally {
		recorder?.record({ ...record, ...outcome, ms: Math.round(performance.now() - start), mask });
	}
}
