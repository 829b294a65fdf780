import type { JSONRPCMessage, TransportSendOptions } from '@modelcontextprotocol/client';
import type { Fault } from '../../util';

export type TransportKind = 'command' | 'http' | 'sse';

/** `refused`: the server offers no such stream. `lost`: it was reopened in vain, and stays shut. */
export type NoticeStream = 'open' | 'refused' | 'lost';

/** A way to exchange messages with one server, which knows why it ended. */
export interface Link {
	readonly kind: TransportKind;
	/** Set once the link can carry no more messages. */
	readonly failure?: Fault;
	onmessage?: (message: JSONRPCMessage) => void;
	onend?: () => void;
	/** Only Streamable HTTP before 2026-07-28 has a stream of its own for notices. */
	readonly noticeStream?: NoticeStream;
	/** Fires with `open` at each reopening too, as notices may have been missed in between. */
	onnoticestream?: (state: NoticeStream) => void;
	/** Starting a link that has been started does nothing. */
	start(): Promise<void>;
	send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void>;
	setProtocolVersion?(version: string): void;
	/** What the server last printed, as a paragraph to append to a message. */
	lastOutput?(): string;
	/** Ends the process tree or the session. It never rejects. */
	close(): Promise<void>;
}
