import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import { Fault } from '../../../util';
import { OpenRequests } from '../openRequests';
import { readMessages } from '../readMessage';
import { WEB_PAGE_STATUS } from '../transport';
import { isEventStream, readEvents } from './httpBody';
import { RemoteTransport } from './remoteTransport';

/** A Streamable HTTP server also opens a stream on GET, and then says nothing. */
const ENDPOINT_WAIT_MS = 3000;
const WRONG_URL_STATUSES = [404, 405, WEB_PAGE_STATUS];

/** The HTTP+SSE transport of 2024-11-05: a GET stream for the server's messages, and a POST for each of ours. */
export class SseTransport extends RemoteTransport {
	readonly kind = 'sse';
	private readonly requests = new OpenRequests();
	private endpoint?: URL;

	get hasSession(): boolean {
		return this.hasWorked;
	}

	override async start(): Promise<void> {
		if (this.endpoint) return;
		const headers = { accept: 'text/event-stream', 'cache-control': 'no-cache' };
		const reply = await this.request({ url: this.url, method: 'GET', headers });
		if (!isEventStream(reply)) {
			await this.readText(reply);
			throw this.unusable('did not open an MCP event stream');
		}
		// Made only when needed: an error's stack would keep the opening execution in memory.
		const silence = (): Fault =>
			this.unusable('opened an event stream but did not say where to send messages');
		const announced = await new Promise<string>((resolve, reject) => {
			setTimeout(() => reject(silence()), ENDPOINT_WAIT_MS).unref();
			void readEvents(reply.body, ({ event = 'message', data }) => {
				if (event === 'endpoint') resolve(data);
				if (event === 'message') readMessages(data).forEach((message) => this.receive(message));
			}).then((fault) => {
				reject(fault ?? silence());
				// A new stream would be a new session, which was never initialised.
				const reason = `The connection to ${this.url.host} was lost: its event stream closed. Check the server's log.`;
				this.end(fault ?? new Fault('connection-lost', reason));
			});
		});
		this.endpoint = this.endpointFor(announced);
	}

	protected async deliver(message: JSONRPCMessage): Promise<void> {
		const url = this.endpoint ?? this.url;
		const isFirst = !this.hasWorked;
		this.requests.noteSent(message);
		try {
			const reply = await this.post(message, { url, headers: this.headers });
			if ('jsonrpc' in reply) this.receive(reply);
			else if (reply.statusCode === 200 && !isEventStream(reply)) await this.readText(reply);
			else await reply.body.dump();
		} catch (error) {
			this.requests.noteRefused(message);
			const status = error instanceof Fault ? (error.status ?? 0) : 0;
			if (!isFirst || !WRONG_URL_STATUSES.includes(status)) throw error;
			const answer = status === WEB_PAGE_STATUS ? 'a web page' : `HTTP ${status}`;
			throw this.wrongEndpoint(`${url.origin}${url.pathname} answers with ${answer}`, url);
		}
	}

	private receive(message: JSONRPCMessage): void {
		const addressed = this.requests.address(message);
		if (addressed) this.onmessage?.(addressed);
	}

	/** Messages URL wins over what is announced, but for the query, which names the session. */
	private endpointFor(announced: string): URL {
		const given = URL.canParse(announced, this.url.href) ? new URL(announced, this.url) : undefined;
		if (this.address.messagesUrl !== undefined) {
			const url = new URL(this.address.messagesUrl);
			given?.searchParams.forEach((value, name) => url.searchParams.set(name, value));
			return url;
		}
		if (!given) throw this.unusable('named an invalid address for messages');
		if (given.origin === this.url.origin) return given;
		throw this.wrongEndpoint(`it wants them at another origin, ${given.origin}`, given);
	}

	private wrongEndpoint(problem: string, tried: URL): Fault {
		const likely = new URL(`.${tried.pathname}`, this.url.href.replace(/\/(?=\?|$)/, ''));
		const advice =
			this.address.messagesUrl === undefined
				? `Behind a proxy, a server does not know its own address. In an SSE credential, set Messages URL to the right one, perhaps ${likely.href}`
				: 'Correct Messages URL in the credential, or empty it.';
		const message = `The server opened its event stream, but no messages reach it: ${problem}.\n${advice}`;
		// Where SSE was only the second guess, there is nothing left to try, and this says the most.
		const code = this.settings.address.kind === 'sse' ? 'not-mcp' : 'invalid-settings';
		return new Fault(code, this.settings.mask(message));
	}

	private unusable(what: string): Fault {
		return new Fault('not-mcp', `${this.url.origin} ${what}. Check the URL.`);
	}
}
