// Starts or reaches a server and completes the handshake, all within the start's time limit.
import { Fault, describeDuration, unlessAborted } from '../../util';
import type { ServerSettings } from '../settings';
import type { Transport, TransportKind } from '../transport/transport';
import { describeSlowStart } from '../transport/stdio/command';
import { handshake } from './handshake';
import { negotiate } from './negotiation';
import { toFault } from './requests';
import type { Session } from './session';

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

function startTimeoutFault({ address, time }: ServerSettings, transport?: Transport): Fault {
	const waited = describeDuration(time.start);
	const message =
		address.kind === 'command'
			? describeSlowStart(address, waited)
			: `${new URL(address.url).host} did not answer within ${waited}. Check the URL, or raise Timeout in the credential.`;
	return new Fault('timeout', message + (transport?.lastOutput?.() ?? ''));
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
	try {
		return await negotiate(settings, async (attempt) => {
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
				return toFault(error, transport, settings);
			}
		});
	} catch (error) {
		void transport?.close();
		throw error;
	} finally {
		clearTimeout(timer);
	}
}
