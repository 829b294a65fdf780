// Subscriptions to changes of the tool list or of a resource: `subscriptions/listen` from 2026-07-28
// on, and before that `resources/subscribe` and the transport's own stream of notifications.
import { Fault, valueAt, waitAtMost, withResolvers } from '../../util';
import type { Requests } from '../session/requests';

/** Some servers send the stream's headers only with its first notification. */
const STREAM_WAIT_MS = 2000;

export type Topic = { kind: 'tools' } | { kind: 'resource'; uri: string };

/** `lost` resolves once notifications can no longer arrive. Without a Watch, the caller must poll. */
type Watch = { lost: Promise<Fault> } | undefined;

function streamLost(): Fault {
	return new Fault('connection-lost', 'The server closed the stream on which it tells of changes.');
}

/** A server that turns a subscription down, or never answers it, can still be polled. */
function unlessRefused(error: unknown): undefined {
	const isRefused =
		error instanceof Fault &&
		(['server-error', 'timeout'].includes(error.code) ||
			[400, 404, 405, 501].includes(error.status ?? 0));
	if (isRefused && error.code !== 'session-expired') return undefined;
	throw error;
}

async function listen(requests: Requests, topic: Topic, signal: AbortSignal): Promise<Watch> {
	const filter =
		topic.kind === 'tools' ? { toolsListChanged: true } : { resourceSubscriptions: [topic.uri] };
	const stream = await requests.client
		.listen(filter, { signal, timeout: requests.settings.time.request })
		.catch((error: unknown) => unlessRefused(requests.explain(error, 'subscriptions/listen')));
	const { toolsListChanged, resourceSubscriptions = [] } = stream?.honoredFilter ?? {};
	const isHonored = topic.kind === 'tools' ? toolsListChanged : resourceSubscriptions.length > 0;
	if (!stream || !isHonored) return undefined;
	return { lost: Promise.race([requests.ended, stream.closed.then(streamLost)]) };
}

/** A Streamable HTTP server need not offer the GET stream. */
async function followStream({ transport, ended }: Requests, onOpen: () => void): Promise<Watch> {
	const [reported, lost] = [withResolvers(), withResolvers<Fault>()];
	let hasOpened = transport.notificationStream === 'open';
	transport.onnotificationstream = (state) => {
		reported.resolve();
		// A stream that never opened would do no better in a new session.
		if (state !== 'open') return hasOpened ? lost.resolve(streamLost()) : undefined;
		hasOpened = true;
		onOpen();
	};
	if (!transport.notificationStream) await waitAtMost(STREAM_WAIT_MS, reported.promise);
	if (!hasOpened && transport.notificationStream) return undefined;
	return { lost: Promise.race([ended, lost.promise]) };
}

/** Lasts until the signal ends it. A session over Streamable HTTP carries one watch at a time. */
export async function watch(
	requests: Requests,
	topic: Topic,
	onChange: () => void,
	signal: AbortSignal,
): Promise<Watch> {
	signal.throwIfAborted();
	// A notification may name a part of the resource, or spell its URI in another way, so any counts.
	const awaited = topic.kind === 'tools' ? 'tools/list_changed' : 'resources/updated';
	const listener = (method: string): void => {
		if (method === `notifications/${awaited}`) onChange();
	};
	requests.listeners.add(listener);
	signal.addEventListener('abort', () => requests.listeners.delete(listener), { once: true });

	const path = topic.kind === 'tools' ? ['tools', 'listChanged'] : ['resources', 'subscribe'];
	if (valueAt(requests.capabilities, ...path) !== true) return undefined;
	if (requests.isModern) return await listen(requests, topic, signal);
	if (topic.kind === 'resource') {
		const subscribing = requests.send('resources/subscribe', { uri: topic.uri }, { signal });
		if (!(await subscribing.catch(unlessRefused))) return undefined;
	}
	if (requests.transport.kind !== 'http') return { lost: requests.ended };
	// A change may have come while the stream was down.
	return await followStream(requests, () => signal.aborted || onChange());
}
