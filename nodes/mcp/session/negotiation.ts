// Version negotiation: which transport and handshake to try first, which after each kind of failure,
// and which failure to report when none has worked. No attempt is made twice.
import type { PriorDiscovery } from '@modelcontextprotocol/client';
import { LRUCache } from 'lru-cache';
import { type Fault, type FaultCode, processState, valueAt } from '../../util';
import { MODERN_REVISION, REVISIONS, type ServerSettings } from '../settings';
import { type TransportKind, WEB_PAGE_STATUS } from '../transport/transport';

export interface Attempt {
	kind: TransportKind;
	/** `legacy` sends `initialize`, `modern` sends `server/discover`, and `probe` the latter, then the former. */
	era: 'probe' | 'legacy' | 'modern';
	/** The newest of the older revisions to offer, where the server has named the ones it takes. */
	revision?: string;
	/** Declares the `elicitation` capability without members, as 2025-06-18 did. */
	isPlain?: boolean;
	/** Set where the attempt repeats what worked before. */
	prior?: PriorDiscovery;
	/** Set where the same attempt has failed once, for a reason that may have passed. */
	isRepeat?: boolean;
	isGuess?: boolean;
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
/** How a server that speaks only 2026-07-28 refuses `initialize`. */
const NO_SUCH_HANDSHAKE = [400, 404, 405, -32600, -32601, -32602, -32020];
const UNREADABLE_REQUEST_STATUSES = [400, 422, 500];
const PASSING_STATUSES = [502, 503, 504];

/** An upgraded server still accepts `initialize`, so only expiry lets its new revision be found. */
const CACHE = { max: 1000, ttl: 10 * 60_000, ttlResolution: 0, perf: Date };

declare global {
	interface McpToolkitState {
		negotiated?: LRUCache<string, Attempt>;
	}
}

/** By settingsHash, the attempt that last worked. */
export function negotiationCache(): LRUCache<string, Attempt> {
	return (processState().negotiated ??= new LRUCache(CACHE));
}

export function clearNegotiationCache(settingsHash: string): void {
	negotiationCache().delete(settingsHash);
}

export function firstAttempt(kind: TransportKind, revision?: string): Attempt {
	if (revision === MODERN_REVISION) return { kind: kind === 'sse' ? 'http' : kind, era: 'modern' };
	return { kind, era: revision !== undefined || kind === 'sse' ? 'legacy' : 'probe', revision };
}

function suggestsOtherTransport({ code, status }: Fault): boolean {
	return (
		code === 'not-mcp' || (code === 'http-status' && WRONG_TRANSPORT_STATUSES.includes(status ?? 0))
	);
}

/** The newest revision that both sides speak, where the refusal lists the server's. */
function revisionNamedIn({ facts }: Fault): string | undefined {
	const supported = valueAt(facts.rpc?.data, 'supported');
	return REVISIONS.find((known) => Array.isArray(supported) && supported.includes(known));
}

function wentUnanswered({ era, fault: { code, status = 0 } }: FailedAttempt): boolean {
	return era === 'probe' && (code === 'timeout' || code === 'connection-lost' || status >= 500);
}

/** What is worth trying after a failure, in order. */
function* followUps(
	last: FailedAttempt,
	earlier: FailedAttempt[],
	{ address, revision }: ServerSettings,
): Generator<Attempt> {
	const { kind, era, fault } = last;
	const { code, status = 0 } = fault;
	if (last.prior) {
		const isRefused = code === 'unsupported-revision' || code === 'server-error';
		if (isRefused || suggestsOtherTransport(fault)) yield firstAttempt(address.kind, revision);
		return;
	}
	const named = revisionNamedIn(fault);
	if (named !== undefined || code === 'unsupported-revision') {
		const isOlder = named !== undefined && named !== MODERN_REVISION;
		if (!revision)
			yield isOlder ? { kind, era: 'legacy', revision: named } : { kind, era: 'modern' };
		return;
	}
	if (era === 'probe') {
		if (MAY_BE_THE_PROBE.includes(code) || status === 403) yield { kind, era: 'legacy' };
		return;
	}
	if (era === 'modern' && PASSING_STATUSES.includes(status)) yield { kind, era, isRepeat: true };
	// A server that starts slowly meets the probe late. It may know only that, or exit on it.
	if (era === 'legacy' && earlier.some(wentUnanswered)) {
		if (NO_SUCH_HANDSHAKE.includes(status)) yield { kind, era: 'modern', isGuess: true };
		if (code === 'server-exited') yield { kind, era, isRepeat: true };
	}
	if (era === 'legacy' && (code === 'server-error' || UNREADABLE_REQUEST_STATUSES.includes(status)))
		yield { kind, era, revision: last.revision, isPlain: true, isGuess: true };
	if (kind !== 'command' && suggestsOtherTransport(fault))
		yield firstAttempt(kind === 'http' ? 'sse' : 'http', revision);
}

function keyOf({ kind, era, revision, isPlain = false, isRepeat = false }: Attempt): string {
	return [kind, era, revision, isPlain, isRepeat].join();
}

/** A failed guess says nothing about the server, unless it names a revision or a rate limit. */
function isTelling({ isGuess, fault }: FailedAttempt): boolean {
	return !isGuess || revisionNamedIn(fault) !== undefined || fault.status === 429;
}

/** What to try after these failures, if anything. */
export function nextAttempt(
	failed: FailedAttempt[],
	settings: ServerSettings,
): Attempt | undefined {
	const telling = failed.filter(isTelling);
	const last = telling[telling.length - 1];
	// Another attempt would only add to the requests that the server has had too many of.
	if (last.fault.status === 429) return undefined;
	const tried = new Set(failed.filter(({ prior }) => !prior).map(keyOf));
	return [...followUps(last, telling, settings)].find((next) => !tried.has(keyOf(next)));
}

/** The failure to report: that of the transport the user chose, unless the other says more. */
export function mostTelling(all: FailedAttempt[], { address }: ServerSettings): Fault {
	const failed = all.filter(isTelling);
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
