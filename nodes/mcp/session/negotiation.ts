import type { PriorDiscovery } from '@modelcontextprotocol/client';
import { MODERN_REVISION, type ServerSettings } from '../settings/settings';
import type { Fault, FaultCode } from '../fault';
import { WEB_PAGE_STATUS } from '../transport/http/httpFaults';
import type { TransportKind } from '../transport/link';

export interface Attempt {
	kind: TransportKind;
	/** `probe` asks `server/discover` and falls back; the other two speak one era only. */
	era: 'probe' | 'legacy' | 'modern';
	/** Set where the attempt repeats what worked before. */
	prior?: PriorDiscovery;
	/** Set where the same attempt failed on a process that had been sent the probe. */
	isRestart?: boolean;
}

export interface FailedAttempt extends Attempt {
	fault: Fault;
}

const MAY_BE_THE_PROBE: FaultCode[] = [
	'timeout',
	'server-exited',
	'server-error',
	'http-status',
	'not-mcp',
	'connection-lost',
];
const WRONG_TRANSPORT_STATUSES = [400, 404, 405, 406, 415, 500, 501];
const METHOD_NOT_FOUND = -32601;

export function firstAttempt(kind: TransportKind, revision?: string): Attempt {
	if (revision === MODERN_REVISION) return { kind: kind === 'sse' ? 'http' : kind, era: 'modern' };
	return { kind, era: revision !== undefined || kind === 'sse' ? 'legacy' : 'probe' };
}

function suggestsOtherTransport({ code, status }: Fault): boolean {
	return (
		code === 'not-mcp' || (code === 'http-status' && WRONG_TRANSPORT_STATUSES.includes(status ?? 0))
	);
}

function followUp(
	failed: FailedAttempt[],
	{ address, revision }: ServerSettings,
): Attempt | undefined {
	const last = failed[failed.length - 1];
	const { kind, era, fault } = last;
	if (last.prior) {
		const mayHaveChanged = fault.code === 'unsupported-revision' || suggestsOtherTransport(fault);
		return mayHaveChanged ? firstAttempt(address.kind, revision) : undefined;
	}
	if (fault.code === 'unsupported-revision') return revision ? undefined : { kind, era: 'modern' };
	// A server that starts slowly meets the probe late. It may know only that, or exit on it.
	const before = failed.at(-2);
	if (before?.era === 'probe' && before.fault.code === 'timeout') {
		if (fault.status === METHOD_NOT_FOUND) return { kind, era: 'modern' };
		if (fault.code === 'server-exited') return { kind, era: 'legacy', isRestart: true };
	}
	if (era === 'probe') {
		return MAY_BE_THE_PROBE.includes(fault.code) || fault.status === 403
			? { kind, era: 'legacy' }
			: undefined;
	}
	return kind !== 'command' && suggestsOtherTransport(fault)
		? firstAttempt(kind === 'http' ? 'sse' : 'http', revision)
		: undefined;
}

/** What to try after these failures, if anything. */
export function nextAttempt(
	failed: FailedAttempt[],
	settings: ServerSettings,
): Attempt | undefined {
	const next = followUp(failed, settings);
	const isRepeat = failed.some(
		({ kind, era, prior }) => !prior && kind === next?.kind && era === next.era,
	);
	return isRepeat && !next?.isRestart ? undefined : next;
}

/** The failure to report: that of the transport the user chose, unless the other says more. */
export function mostTelling(failed: FailedAttempt[], { address }: ServerSettings): Fault {
	const last = failed[failed.length - 1];
	const isMismatch = suggestsOtherTransport(last.fault);
	// A server that refused the probe for lack of rights may refuse the old handshake for its age.
	const denied = failed.findLast(({ fault }) => fault.code === 'unauthorized');
	if (denied && (isMismatch || last.fault.code === 'unsupported-revision')) return denied.fault;
	if (!isMismatch) return last.fault;
	const chosen = (failed.findLast(({ kind }) => kind === address.kind) ?? last).fault;
	// A login page often turns a POST down, and shows itself only to the other transport's GET.
	return last.fault.status === WEB_PAGE_STATUS && chosen.code !== 'not-mcp' ? last.fault : chosen;
}
