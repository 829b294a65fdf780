// Starts or reaches a server and completes the handshake, all within the start's time limit.
import { Client } from '@modelcontextprotocol/client';
import { name, version } from '../../../package.json';
import { Fault, type FaultCode, describeDuration, unlessAborted } from '../../util';
import { LEGACY_REVISIONS, MODERN_REVISION, type ServerSettings } from '../settings';
import type { Transport, TransportKind } from '../transport/transport';
import { describeSlowStart } from '../transport/stdio/command';
import { Channel } from './channel';
import {
	type Attempt,
	type FailedAttempt,
	firstAttempt,
	mostTelling,
	negotiationCache,
	nextAttempt,
} from './negotiation';
import { Requests, toFault } from './requests';
import { Session } from './session';

const PROBE_MS = 3000;
const ELICITATION = { form: {}, url: {} };
const CAPABILITIES = {
	elicitation: ELICITATION,
	extensions: { 'io.modelcontextprotocol/tasks': {} },
};
const BEFORE_ANY_REVISION: FaultCode[] = [
	'unreachable',
	'start-failed',
	'not-allowed',
	'unauthorized',
];

/** Each transport is loaded on first use, so that a local server never pays for the HTTP client. */
async function createTransport(kind: TransportKind, settings: ServerSettings): Promise<Transport> {
	const { address } = settings;
	if (address.kind === 'command') {
		const { StdioTransport } = await import('../transport/stdio/stdioTransport');
		return new StdioTransport(address, settings);
	}
	const Remote =
		kind === 'sse'
			? (await import('../transport/http/sseTransport')).SseTransport
			: (await import('../transport/http/streamableTransport')).StreamableTransport;
	return new Remote(address, settings);
}

function createClient({ era, revision }: Attempt, { time }: ServerSettings): Client {
	const probe = { timeoutMs: Math.min(PROBE_MS, time.start / 2) };
	return new Client(
		{ name, version },
		{
			capabilities: CAPABILITIES,
			supportedProtocolVersions: revision
				? LEGACY_REVISIONS.filter((known) => known <= revision)
				: undefined,
			versionNegotiation: {
				probe: { mode: 'auto' as const, probe },
				legacy: { mode: 'legacy' as const },
				// With nothing to fall back on, the probe may take as long as the start.
				modern: { mode: { pin: MODERN_REVISION }, probe: { timeoutMs: time.start + 1000 } },
			}[era],
			// The SDK would print a server's text to n8n's log.
			logger: {},
		},
	);
}

function startTimeoutFault({ address, time }: ServerSettings, transport?: Transport): Fault {
	const waited = describeDuration(time.start);
	const message =
		address.kind === 'command'
			? describeSlowStart(address, waited)
			: `${new URL(address.url).host} did not answer within ${waited}. Check the URL, or raise Timeout in the credential.`;
	return new Fault('timeout', message + (transport?.lastOutput?.() ?? ''));
}

async function handshake(
	transport: Transport,
	attempt: Attempt,
	settings: ServerSettings,
): Promise<Session> {
	const { kind, revision, isPlain } = attempt;
	const client = createClient(attempt, settings);
	// `elicitation: {}` means forms alone, and the Java SDK up to 0.17.1 refuses any member.
	const hasNoMembers = isPlain || (revision ?? LEGACY_REVISIONS[0]) < '2025-11-25';
	const channel = new Channel(transport, { elicitation: hasNoMembers ? {} : ELICITATION });
	// The caller's deadline must come first, as it knows what was awaited.
	await client.connect(channel, { prior: attempt.prior, timeout: settings.time.start + 1000 });
	const discover = client.getDiscoverResult();
	// A local server's answer to `server/discover` is the sign that it has started, so that is never skipped.
	if (!attempt.prior && (!discover || kind === 'http')) {
		const worked: Attempt = discover
			? { kind, era: 'modern', prior: { kind: 'modern', discover } }
			: { kind, era: 'legacy', revision, isPlain, prior: { kind: 'legacy' } };
		negotiationCache().set(settings.settingsHash, worked);
	}
	channel.phase = client.getProtocolEra() === 'modern' ? 'modern' : 'legacy';
	const capabilities = channel.capabilities ?? client.getServerCapabilities() ?? {};
	const isAssumed = attempt.prior?.kind === 'modern';
	return new Session(new Requests(client, transport, settings, capabilities, isAssumed));
}

/** Each transport that it opens is added to `opened`, for the caller to close. */
export async function connect(
	settings: ServerSettings,
	signal: AbortSignal,
	opened: Transport[],
): Promise<Session> {
	let transport: Transport | undefined;
	const deadline = new AbortController();
	const timer = setTimeout(
		() => deadline.abort(startTimeoutFault(settings, transport)),
		settings.time.start,
	);
	const stop = AbortSignal.any([signal, deadline.signal]);
	const failed: FailedAttempt[] = [];
	let attempt: Attempt | undefined =
		negotiationCache().get(settings.settingsHash) ??
		firstAttempt(settings.address.kind, settings.revision);
	try {
		while (attempt) {
			if (transport?.kind !== 'command' || transport.failure) {
				// A program may hold a port or a file, and counts towards the cap until it has gone.
				const closed = transport?.close();
				if (transport?.kind === 'command') await closed;
				transport = await createTransport(attempt.kind, settings);
				opened.push(transport);
			}
			stop.throwIfAborted();
			try {
				return await unlessAborted(handshake(transport, attempt, settings), stop);
			} catch (error) {
				stop.throwIfAborted();
				negotiationCache().delete(settings.settingsHash);
				failed.push({ ...attempt, fault: toFault(error, transport, settings) });
				attempt = nextAttempt(failed, settings);
			}
		}
		const fault = mostTelling(failed, settings);
		if (!settings.revision || BEFORE_ANY_REVISION.includes(fault.code)) throw fault;
		throw fault.reworded(
			`${fault.message}\nThe credential allows only revision ${settings.revision}; try Protocol Revision: Automatic.`,
		);
	} catch (error) {
		void transport?.close();
		throw error;
	} finally {
		clearTimeout(timer);
	}
}
