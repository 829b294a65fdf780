// One attempt at the handshake, made by the SDK's client over one of our transports.
import {
	Client,
	type JSONRPCMessage,
	type Transport as Channel,
} from '@modelcontextprotocol/client';
import { name, version } from '../../../package.json';
import { type JsonObject, LIMITS, isObject, nestsDeeperThan, textOrNothing } from '../../util';
import { LEGACY_REVISIONS, MODERN_REVISION, type ServerSettings } from '../settings';
import type { Transport } from '../transport/transport';
import { type Attempt, remember } from './negotiation';
import { Requests } from './requests';
import { Session } from './session';

const PROBE_MS = 3000;
const ELICITATION = { form: {}, url: {} };
const CAPABILITIES = {
	elicitation: ELICITATION,
	extensions: { 'io.modelcontextprotocol/tasks': {} },
};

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

/** Older servers refuse an `initialize` with capabilities that they do not know. */
function withOlderCapabilities(
	message: JSONRPCMessage,
	{ revision, isPlain }: Attempt,
): JSONRPCMessage {
	if (!('method' in message) || message.method !== 'initialize') return message;
	// `elicitation: {}` means forms alone, and the Java SDK up to 0.17.1 refuses any member.
	const hasNoMembers = isPlain || (revision ?? LEGACY_REVISIONS[0]) < '2025-11-25';
	const capabilities = { elicitation: hasNoMembers ? {} : ELICITATION };
	return { ...message, params: { ...message.params, capabilities } };
}

/** The SDK refuses a handshake for one odd entry, so it gets only what it needs. */
function plainInitializeResult({
	protocolVersion,
	serverInfo,
	instructions,
}: JsonObject): JsonObject {
	const { name, version }: JsonObject = isObject(serverInfo) ? serverInfo : {};
	return {
		protocolVersion,
		capabilities: {},
		serverInfo: { name: String(name ?? ''), version: String(version ?? '') },
		instructions: textOrNothing(instructions),
	};
}

export async function handshake(
	transport: Transport,
	attempt: Attempt,
	settings: ServerSettings,
): Promise<Session> {
	const client = createClient(attempt, settings);
	let phase: 'handshake' | 'legacy' | 'modern' = 'handshake';
	let declared: JsonObject | undefined;
	/** For the results that the SDK validates itself. */
	const repair = (message: JSONRPCMessage): JSONRPCMessage => {
		if (phase === 'legacy' || !('result' in message)) return message;
		const { result } = message;
		if (phase === 'modern')
			return { ...message, result: { ...result, resultType: result.resultType ?? 'complete' } };
		if (typeof result.protocolVersion !== 'string') return message;
		const { capabilities } = result;
		const isReadable = isObject(capabilities) && !nestsDeeperThan(capabilities, LIMITS.nesting);
		declared = isReadable ? capabilities : {};
		return { ...message, result: plainInitializeResult(result) };
	};
	const channel: Channel = {
		hasPerRequestStream: transport.kind === 'http',
		start: () => transport.start(),
		send: (message, options) => transport.send(withOlderCapabilities(message, attempt), options),
		setProtocolVersion: (revision) => transport.setProtocolVersion?.(revision),
		// The transport stays open: after a failed handshake, the same process can take another.
		close: async () => channel.onclose?.(),
	};
	transport.onmessage = (message) => channel.onmessage?.(repair(message));
	transport.onend = () => channel.onclose?.();

	// The caller's deadline must come first, as it knows what was awaited.
	await client.connect(channel, { prior: attempt.prior, timeout: settings.time.start + 1000 });
	remember(attempt, client.getDiscoverResult(), settings);
	phase = client.getProtocolEra() ?? 'legacy';
	const capabilities = declared ?? client.getServerCapabilities() ?? {};
	const isAssumed = attempt.prior?.kind === 'modern';
	return new Session(new Requests(client, transport, settings, capabilities, isAssumed));
}
