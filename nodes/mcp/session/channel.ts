import type { JSONRPCMessage, Transport, TransportSendOptions } from '@modelcontextprotocol/client';
import { type JsonObject, isObject, nestsDeeperThan, objectsIn } from '../json';
import { LIMITS } from '../limits';
import type { Link } from '../transport/link';

/** Valid, and empty, as the result of every request that this client sends. */
const EMPTY_RESULT = {
	resultType: 'complete',
	ttlMs: 0,
	cacheScope: 'private',
	content: [],
	contents: [],
	messages: [],
	prompts: [],
	resources: [],
	resourceTemplates: [],
};

/** Just enough of each tool for the SDK to judge its `x-mcp-header` declarations; named by position. */
function toolOutlines(tools: unknown): JsonObject[] {
	return objectsIn(tools).map(({ inputSchema }, index) => {
		const isUsable = isObject(inputSchema) && !nestsDeeperThan(inputSchema, LIMITS.nesting);
		const schema = { ...(isUsable && inputSchema), type: 'object', $schema: undefined };
		return { name: String(index), inputSchema: schema };
	});
}

function repairHandshake(result: JsonObject): JsonObject {
	if (typeof result.protocolVersion !== 'string') return result;
	const { name, version }: JsonObject = isObject(result.serverInfo) ? result.serverInfo : {};
	const declared: JsonObject = isObject(result.capabilities) ? result.capabilities : {};
	const capabilities = ['tools', 'resources', 'prompts'].flatMap((kind) => {
		const capability = declared[kind];
		const listChanged = isObject(capability) && capability.listChanged === true;
		return capability ? [[kind, { listChanged }]] : [];
	});
	return {
		protocolVersion: result.protocolVersion,
		capabilities: Object.fromEntries(capabilities),
		instructions: typeof result.instructions === 'string' ? result.instructions : undefined,
		serverInfo: { name: String(name ?? ''), version: String(version ?? '') },
	};
}

/** The result as the server sent it. */
export function unseal(result: JsonObject): JsonObject {
	return isObject(result.sealed) ? result.sealed : {};
}

/**
 * What the SDK's client takes for its transport. The SDK rejects a whole reply for one odd entry,
 * so after the handshake each result passes it sealed inside an empty one, and is read by us.
 */
export class Channel implements Transport {
	onmessage?: (message: JSONRPCMessage) => void;
	onclose?: () => void;
	readonly hasPerRequestStream: boolean;
	private phase: 'handshake' | 'sealed' | 'sealed-with-outlines' = 'handshake';

	constructor(private readonly link: Link) {
		this.hasPerRequestStream = link.kind === 'http';
		link.onmessage = (message) => this.onmessage?.(this.prepare(message));
		link.onend = () => this.onclose?.();
	}

	sealResults(withToolOutlines: boolean): void {
		this.phase = withToolOutlines ? 'sealed-with-outlines' : 'sealed';
	}

	async start(): Promise<void> {
		await this.link.start();
	}

	async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
		await this.link.send(message, options);
	}

	setProtocolVersion(version: string): void {
		this.link.setProtocolVersion?.(version);
	}

	/** The link stays open: after a failed handshake, the same process can take another. */
	async close(): Promise<void> {
		this.onclose?.();
	}

	private prepare(message: JSONRPCMessage): JSONRPCMessage {
		if (!('result' in message)) return message;
		const { result } = message;
		if (this.phase === 'handshake') return { ...message, result: repairHandshake(result) };
		const tools = this.phase === 'sealed-with-outlines' ? toolOutlines(result.tools) : [];
		return { ...message, result: { ...EMPTY_RESULT, tools, sealed: result } };
	}
}
