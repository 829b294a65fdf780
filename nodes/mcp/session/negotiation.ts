// Version negotiation: which transport and handshake to try first, which after each kind of failure,
// and which failure to report when none has worked. No attempt is made twice.
import type { DiscoverResult, PriorDiscovery } from '@modelcontextprotocol/client';
import { LRUCache } from 'lru-cache';
import { Fault, type FaultCode, processState, valueAt } from '../../util';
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

interface FailedAttempt extends Attempt {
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
const BEFORE_ANY_REVISION: FaultCode[] = [
	'unreachable',
	'start-failed',
	'not-allowed',
	'unauthorized',
];

/** An upgraded server still accepts `initialize`, so only expiry lets its new revision be found. */
const CACHE = { max: 1000, ttl: 10 * 60_000, ttlResolution: 0, perf: Date };

declare global {
	interface McpToolkitState {
		negotiated?: LRUCache<string, Attempt>;
	}
}

/** By settingsHash, the attempt that last worked. */
function negotiationCache(): LRUCache<string, Attempt> {
	return (processState().negotiated ??= new LRUCache(CACHE));
}

export function clearNegotiationCache(settingsHash: string): void {
	negotiationCache().delete(settingsHash);
}

export function remember(
	{ kind, revision, isPlain, prior }: Attempt,
	discover: DiscoverResult | undefined,
	{ settingsHash }: ServerSettings,
): void {
	// A local server's answer to `server/discover` is the sign that it has started, so that is never skipped.
	if (prior || (discover && kind !== 'http')) return;
	const worked: Attempt = discover
		? { kind, era: 'modern', prior: { kind: 'modern', discover } }
		: { kind, era: 'legacy', revision, isPlain, prior: { kind: 'legacy' } };
	negotiationCache().set(settingsHash, worked);
}

function firstAttempt(kind: TransportKind, revision?: string): Attempt {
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

/** What is worth trying after the last of these failures, in order. */
function* followUps(
	failed: FailedAttempt[],
	{ address, revision }: ServerSettings,
): Generator<Attempt> {
	const last = failed[failed.length - 1];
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
	if (era === 'legacy' && failed.some(wentUnanswered)) {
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

/** The failure to report: that of the transport the user chose, unless the other says more. */
function mostTelling(failed: FailedAttempt[], { address }: ServerSettings): Fault {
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

/** Makes attempts until one works. `tryOut` returns the Fault of one that fails, or throws to end them all. */
export async function negotiate<T>(
	settings: ServerSettings,
	tryOut: (attempt: Attempt) => Promise<T | Fault>,
): Promise<T> {
	const { settingsHash, address, revision } = settings;
	const tried = new Set<string>();
	const failed: FailedAttempt[] = [];
	let attempt: Attempt | undefined =
		negotiationCache().get(settingsHash) ?? firstAttempt(address.kind, revision);
	while (attempt) {
		const outcome = await tryOut(attempt);
		if (!(outcome instanceof Fault)) return outcome;
		clearNegotiationCache(settingsHash);
		if (!attempt.prior) tried.add(keyOf(attempt));
		// A failed guess says nothing about the server, unless it names a revision or a rate limit.
		if (!attempt.isGuess || revisionNamedIn(outcome) || outcome.status === 429)
			failed.push({ ...attempt, fault: outcome });
		// Another attempt would only add to the requests that the server has had too many of.
		if (outcome.status === 429) break;
		attempt = [...followUps(failed, settings)].find((next) => !tried.has(keyOf(next)));
	}
	const fault = mostTelling(failed, settings);
	if (!revision || BEFORE_ANY_REVISION.includes(fault.code)) throw fault;
	throw fault.reworded(
		`${fault.message}\nThe credential allows only revision ${revision}; try Protocol Revision: Automatic.`,
	);
}
