import { type JSONRPCMessage, PARSE_ERROR } from '@modelcontextprotocol/client';

/** Finds the request that an error without an id is about, where all replies share one stream. */
export class OpenRequests {
	/** Each open request, with its position among all messages sent. */
	private readonly open = new Map<unknown, { id: string | number; position: number }>();
	/** The positions of other messages, which some servers also answer with such an error. */
	private others: number[] = [];
	private sent = 0;

	noteSent(message: JSONRPCMessage): void {
		const position = this.sent++;
		const method = 'method' in message ? message.method : undefined;
		if ('params' in message && method === 'notifications/cancelled') {
			this.open.delete(message.params?.requestId);
		}
		// An unanswered `server/discover` is not cancelled, so its error may still come.
		if (method === 'initialize') {
			this.others.push(...[...this.open.values()].map((probe) => probe.position));
			this.open.clear();
		}
		const id = 'id' in message ? message.id : undefined;
		if (id !== undefined && method && method !== 'subscriptions/listen') {
			this.open.set(id, { id, position });
		} else this.others.push(position);
	}

	noteRefused(message: JSONRPCMessage): void {
		if ('method' in message && 'id' in message) this.open.delete(message.id);
	}

	/** The message with the id that it belongs to. Where that is in doubt, there is none. */
	address(message: JSONRPCMessage): JSONRPCMessage | undefined {
		if ('method' in message) return message;
		if ('error' in message && message.id === undefined) {
			const mayBeAboutOther = this.others.shift() !== undefined;
			if (this.open.size !== 1 || (mayBeAboutOther && message.error.code !== PARSE_ERROR)) return;
			const [{ id }] = this.open.values();
			return this.address({ ...message, id });
		}
		// The server has got past all that was sent before.
		const position = this.open.get(message.id)?.position ?? 0;
		if (this.others.length > 0) this.others = this.others.filter((other) => other > position);
		this.open.delete(message.id);
		return message;
	}
}
