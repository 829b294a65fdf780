import type { JSONRPCMessage, TransportSendOptions } from '@modelcontextprotocol/client';
import type { Fault } from '../fault';

export type TransportKind = 'command' | 'http' | 'sse';

/** A way to exchange messages with one server, which knows why it ended. */
export interface Link {
	readonly kind: TransportKind;
	/** Set once the link can carry no more messages. */
	readonly failure?: Fault;
	onmessage?: (message: JSONRPCMessage) => void;
	onend?: () => void;
	/** Starting a link that has been started does nothing. */
	start(): Promise<void>;
	send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void>;
	setProtocolVersion?(version: string): void;
	/** What the server last printed, as a paragraph to append to a message. */
	lastOutput?(): string;
	/** Ends the process tree or the session. It never rejects. */
	close(): Promise<void>;
}
