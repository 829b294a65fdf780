import type {
	JSONRPCMessage,
	Transport as SdkTransport,
	TransportSendOptions,
} from '@modelcontextprotocol/client';
import { type JsonObject, LIMITS, isObject, nestsDeeperThan, textOrNothing } from '../../util';
import type { Transport } from '../transport/transport';

/** A Transport as the SDK's client takes it. Results that the SDK validates itself are repaired first. */
export class Channel implements SdkTransport {
	onmessage?: (message: JSONRPCMessage) => void;
	onclose?: () => void;
	readonly hasPerRequestStream: boolean;
	/** As an older server declared them. The SDK refuses a handshake for one odd entry. */
	capabilities?: JsonObject;
	phase: 'handshake' | 'legacy' | 'modern' = 'handshake';

	/** @param olderCapabilities Ours, for `initialize`: older servers refuse members that they do not know. */
	constructor(
		private readonly transport: Transport,
		private readonly olderCapabilities: JsonObject,
	) {
		this.hasPerRequestStream = transport.kind === 'http';
		transport.onmessage = (message) => this.onmessage?.(this.repair(message));
		transport.onend = () => this.onclose?.();
	}

	async start(): Promise<void> {
		await this.transport.start();
	}

	async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
		const sent =
			'method' in message && message.method === 'initialize'
				? { ...message, params: { ...message.params, capabilities: this.olderCapabilities } }
				: message;
		await this.transport.send(sent, options);
	}

	setProtocolVersion(version: string): void {
		this.transport.setProtocolVersion?.(version);
	}

	/** The transport stays open: after a failed handshake, the same process can take another. */
	async close(): Promise<void> {
		this.onclose?.();
	}

	private repair(message: JSONRPCMessage): JSONRPCMessage {
		if (this.phase === 'legacy' || !('result' in message)) return message;
		const { result } = message;
		if (this.phase === 'handshake')
			return { ...message, result: this.repairInitializeResult(result) };
		return { ...message, result: { ...result, resultType: result.resultType ?? 'complete' } };
	}

	private repairInitializeResult(result: JsonObject): JsonObject {
		const { protocolVersion, capabilities, serverInfo, instructions } = result;
		if (typeof protocolVersion !== 'string') return result;
		const isReadable = isObject(capabilities) && !nestsDeeperThan(capabilities, LIMITS.nesting);
		this.capabilities = isReadable ? capabilities : {};
		const { name, version }: JsonObject = isObject(serverInfo) ? serverInfo : {};
		return {
			protocolVersion,
			capabilities: {},
			serverInfo: { name: String(name ?? ''), version: String(version ?? '') },
			instructions: textOrNothing(instructions),
		};
	}
}
