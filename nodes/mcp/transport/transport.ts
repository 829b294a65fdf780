// A transport carries JSON-RPC messages to and from one server. Unlike the SDK's, it knows why it ended.
import type { JSONRPCMessage, TransportSendOptions } from '@modelcontextprotocol/client';
import { type Fault, cancelled } from '../../util';

export type TransportKind = 'command' | 'http' | 'sse';

/** `refused`: the server offers no GET stream. `lost`: it could not be reopened, and stays shut. */
export type NotificationStream = 'open' | 'refused' | 'lost';

/** The member of a server's request in which a transport names the call on whose stream it came. */
export const ASKED_DURING = 'n8n-nodes-mcp-toolkit/call';

/** The status of a `not-mcp` Fault whose cause is a web page. */
export const WEB_PAGE_STATUS = 200;

export abstract class Transport {
	abstract readonly kind: TransportKind;
	/** Whether the server can tell this connection from another. */
	abstract readonly hasSession: boolean;
	/** Set once the transport can carry no more messages. */
	failure?: Fault;
	onmessage?: (message: JSONRPCMessage) => void;
	onend?: () => void;
	/** Only Streamable HTTP before 2026-07-28 has a stream of its own for notifications. */
	notificationStream?: NotificationStream;
	/** Fires with `open` at each reopening too, as notifications may have been missed in between. */
	onnotificationstream?: (state: NotificationStream) => void;
	private closing?: Promise<void>;

	/** Starting a transport that has been started does nothing. */
	async start(): Promise<void> {}
	abstract send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void>;
	setProtocolVersion?(version: string): void;
	/** What the server last printed, as a paragraph to append to a message. */
	lastOutput?(): string;
	/** What a local server may reach, as was checked when it started. */
	describeAccess?(): string | undefined;
	/** A line to append where a failure's words suggest that Access caused it. */
	accessAdvice?(words: string): string;
	/** Ends the process tree or the session. It never rejects. */
	protected abstract release(): Promise<void>;

	async close(): Promise<void> {
		this.end(cancelled());
		await this.closing;
	}

	protected end(fault: Fault): void {
		if (this.failure) return;
		this.failure = fault;
		this.closing = this.release();
		this.onend?.();
	}
}
