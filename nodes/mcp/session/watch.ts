import type { Client } from '@modelcontextprotocol/client';
import { Fault, valueAt, waitAtMost } from '../../util';
import type { Transport } from '../transport/transport';
import type { Requests } from './requests';
import type { Session } from './session';

/** Some servers send the stream's head only with its first notification. */
const STREAM_WAIT_MS = 2000;

export type Topic = { kind: 'tools' } | { kind: 'resource'; uri: string };

export interface Watch {
	/** Whether the server has agreed to tell of changes. If not, the caller must poll. */
	hears: boolean;
	/** Resolves once notifications can no longer arrive. The caller then needs a new session. */
	lost: Promise<Fault>;
}

interface Wire {
	session: Session;
	client: Client;
	transport: Transport;
	requests: Requests;
}

function streamLost(): Fault {
	return new Fault('connection-lost', 'The server closed the stream on which it tells of changes.');
}

/** A server that turns a subscription down, or never answers it, can still be polled. */
function unlessRefused(error: unknown): false {
	const isRefused =
		error instanceof Fault &&
		(['server-error', 'timeout'].includes(error.code) ||
			[400, 404, 405, 501].includes(error.status ?? 0));
	if (isRefused && error.code !== 'session-expired') return false;
	throw error;
}

async function listen(
	{ session, client, requests }: Wire,
	topic: Topic,
	signal: AbortSignal,
): Promise<Watch> {
	const filter =
		topic.kind === 'tools' ? { toolsListChanged: true } : { resourceSubscriptions: [topic.uri] };
	const stream = await client
		.listen(filter, { signal, timeout: session.settings.time.request })
		.catch((error: unknown) => unlessRefused(requests.explain(error, 'subscriptions/listen')));
	if (!stream) return { hears: false, lost: session.ended };
	const { toolsListChanged, resourceSubscriptions = [] } = stream.honoredFilter;
	const hears =
		topic.kind === 'tools' ? toolsListChanged === true : resourceSubscriptions.length > 0;
	return {
		hears,
		lost: hears ? Promise.race([session.ended, stream.closed.then(streamLost)]) : session.ended,
	};
}

/** Before 2026-07-28, notifications come on a stream of their own, which HTTP servers need not offer. */
async function subscribe(
	{ session, transport, requests }: Wire,
	topic: Topic,
	onChange: () => void,
	signal: AbortSignal,
): Promise<Watch> {
	const hears =
		topic.kind === 'tools' ||
		(await requests
			.send('resources/subscribe', { uri: topic.uri }, { signal })
			.then(() => true, unlessRefused));
	if (!hears || transport.kind !== 'http') return { hears, lost: session.ended };

	let settled = (): void => {};
	let hasOpened = transport.notificationStream === 'open';
	const streamEnded = new Promise<Fault>((resolve) => {
		transport.onnotificationstream = (state) => {
			settled();
			// A stream that never opened would fare no better in a new session.
			if (state !== 'open') return hasOpened ? resolve(streamLost()) : undefined;
			hasOpened = true;
			// A change may have come while the stream was down.
			if (!signal.aborted) onChange();
		};
	});
	if (!transport.notificationStream)
		await waitAtMost(STREAM_WAIT_MS, new Promise<void>((resolve) => (settled = resolve)));
	const mayOpen = transport.notificationStream === undefined;
	return { hears: hasOpened || mayOpen, lost: Promise.race([session.ended, streamEnded]) };
}

/** Lasts until the signal ends it. A session over Streamable HTTP carries one watch at a time. */
export async function watch(
	wire: Wire,
	topic: Topic,
	onChange: () => void,
	signal: AbortSignal,
): Promise<Watch> {
	const { session, client } = wire;
	signal.throwIfAborted();
	// A notification may name a part of the resource, or spell its URI in another way, so any counts.
	const awaited =
		topic.kind === 'tools' ? 'notifications/tools/list_changed' : 'notifications/resources/updated';
	const stop = session.notifications.listen(({ method }) => {
		if (method === awaited) onChange();
	});
	signal.addEventListener('abort', stop, { once: true });

	const promise = topic.kind === 'tools' ? ['tools', 'listChanged'] : ['resources', 'subscribe'];
	if (valueAt(session.facts.capabilities, ...promise) !== true)
		return { hears: false, lost: session.ended };
	return client.getProtocolEra() === 'modern'
		? await listen(wire, topic, signal)
		: await subscribe(wire, topic, onChange, signal);
}
