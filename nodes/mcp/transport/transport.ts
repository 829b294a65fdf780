import type { JSONRPCMessage, TransportSendOptions } from '@modelcontextprotocol/client';
import type { Fault } from '../../util';

export type TransportKind = 'command' | 'http' | 'sse';

/** `refused`: the server offers no such stream. `lost`: it was reopened in vain, and stays shut. */
export type NotificationStream = 'open' | 'refused' | 'lost';

/** A way to exchange messages with one server, which knows why it ended. */
export interface Transport {
	readonly kind: TransportKind;
	/** Set once the transport can carry no more messages. */
	readonly failure?: Fault;
	onmessage?: (message: JSONRPCMessage) => void;
	onend?: () => void;
	/** Only Streamable HTTP before 2026-07-28 has a stream of its own for notifications. */
	readonly notificationStream?: NotificationStream;
	/** Fires with `open` at each reopening too, as notifications may have been missed in between. */
	onnotificationstream?: (state: NotificationStream) => void;
	/** Starting a transport that has been started does nothing. */
	start(): Promise<void>;
	send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void>;
	setProtocolVersion?(version: string): void;
	/** What the server last printed, as a paragraph to append to a message. */
	lastOutput?(): string;
	/** Ends the process tree or the session. It never rejects. */
	close(): Promise<void>;
}
