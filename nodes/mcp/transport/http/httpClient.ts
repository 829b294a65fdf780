// HTTP as n8n allows it: through its proxy and network rules, with cookies, and never to another origin.
import { unescape } from 'node:querystring';
import { LRUCache } from 'lru-cache';
import { getProxyForUrl } from 'proxy-from-env';
import { Agent, type Dispatcher, ProxyAgent, parseCookie } from 'undici';
import type { RemoteAddress } from '../../../settings';
import { Fault, LIMITS, isObject, messageOf, processState } from '../../../util';
import type { ServerSettings } from '../../settings';
import { networkFault, redirectFault, upgradeFault } from './httpFaults';

const REDIRECTS = [301, 302, 303, 307, 308];
const MOST_MOVES = 100;
const MOST_COOKIES = 50;
/** A call's own time-out is the only one: undici's defaults end a silent call after five minutes. */
const NO_TIME_LIMITS = { headersTimeout: 0, bodyTimeout: 0 };

declare global {
	interface McpToolkitState {
		/** By settingsHash, the `http` origin that redirects to `https`, and so is no longer asked. */
		upgradedOrigins?: LRUCache<string, string>;
	}
}

export interface HttpRequest {
	url: URL;
	method: string;
	headers: Record<string, string>;
	body?: string | Buffer;
	signal?: AbortSignal;
	token?: string;
	/** A tool call, which must not be carried out twice. */
	isCall?: boolean;
}

export interface HttpReply extends Dispatcher.ResponseData {
	/** The answer is from a page that the server sent a call on to, after taking it. */
	mayHaveRun: boolean;
}

interface Route {
	dispatcher: Dispatcher;
	cookies: Cookies;
	proxy?: URL;
}

/** The cookies that one origin has set on one connection. A load balancer finds the session by them. */
class Cookies {
	private readonly kept = new LRUCache<string, { value: string; expiresAt: number }>({
		max: MOST_COOKIES,
	});

	keep(setCookie: string | string[]): void {
		for (const line of [setCookie].flat()) {
			const cookie = parseCookie(line);
			if (!cookie?.name) continue;
			const { name, value, maxAge, expires } = cookie;
			const expiresAt = maxAge === undefined ? Number(expires) : Date.now() + maxAge * 1000;
			this.kept.set(name, { value, expiresAt });
		}
	}

	/** The Cookie header. What the user set in `own` comes first, and no server replaces it. */
	header(own = ''): string {
		if (this.kept.size === 0) return own;
		const ownNames = own.split(';').map((pair) => pair.split('=')[0].trim());
		const pairs = [...this.kept]
			.filter(([name, { expiresAt }]) => !ownNames.includes(name) && !(expiresAt <= Date.now()))
			.map(([name, { value }]) => `${name}=${value}`);
		return [own, ...pairs].filter(Boolean).join('; ');
	}
}

function upgraded(url: URL): URL {
	return Object.assign(new URL(url), { protocol: 'https:' });
}

function staysAtOrigin(from: URL, to: URL): boolean {
	return to.origin === from.origin || (from.port === '' && to.origin === upgraded(from).origin);
}

function redirected(
	request: HttpRequest,
	status: number,
	location: string,
	visited: string[],
): HttpRequest {
	if (!URL.canParse(location, request.url.href)) {
		throw new Fault('not-mcp', 'The server redirects to an invalid address. Check the URL.');
	}
	const url = new URL(location, request.url);
	if (!staysAtOrigin(request.url, url)) throw redirectFault(request.url, url);
	// 303 says that the request was carried out, and where its answer is.
	const next = { ...request, url, ...(status === 303 && { method: 'GET', body: undefined }) };
	if (visited.length <= LIMITS.redirects && !visited.includes(next.method + url.href)) return next;
	throw new Fault(
		'limit',
		`The server redirected in a circle, or more than ${LIMITS.redirects} times in a row. Check the URL.`,
	);
}

function fixedHeaders({ url, headers }: RemoteAddress): Headers {
	const fixed = new Headers({ 'user-agent': 'n8n-nodes-mcp-toolkit' });
	const { username, password } = new URL(url);
	if (username !== '' || password !== '') {
		const pair = `${unescape(username)}:${unescape(password)}`;
		fixed.set('authorization', `Basic ${Buffer.from(pair).toString('base64')}`);
	}
	for (const [name, value] of Object.entries(headers)) fixed.set(name, value);
	// Bodies are read as they come, and undici counts the length of those it sends.
	fixed.set('accept-encoding', 'identity');
	fixed.delete('content-length');
	return fixed;
}

/** Sends one server's requests with its credentials, within n8n's network rules and its origin. */
export class HttpClient {
	private readonly routes = new Map<string, Promise<Route>>();
	private readonly fixedHeaders: Record<string, string>;
	/** The redirects that requests other than tool calls have met. */
	private readonly moves = new Set<string>();
	private readonly upgradedOrigins = (processState().upgradedOrigins ??= new LRUCache({
		max: 1000,
	}));
	private isClosed = false;

	constructor(
		address: RemoteAddress,
		private readonly settings: Partial<ServerSettings>,
	) {
		this.fixedHeaders = Object.fromEntries(fixedHeaders(address));
	}

	async send(first: HttpRequest): Promise<HttpReply> {
		const { settingsHash = '', refusesUpgrade, mask = String } = this.settings;
		const isUpgraded =
			!refusesUpgrade && this.upgradedOrigins.get(settingsHash) === first.url.origin;
		let request = isUpgraded ? { ...first, url: upgraded(first.url) } : first;
		let mayHaveRun = false;
		const visited: string[] = [];
		try {
			for (;;) {
				const reply = await this.dispatch(request);
				const { statusCode, headers, body } = reply;
				if (!REDIRECTS.includes(statusCode) || typeof headers.location !== 'string')
					return { ...reply, mayHaveRun };
				await body.dump();
				// Only 307 and 308 promise that nothing was done, unless other requests got the same redirect.
				const move = `${statusCode} ${request.url.href} ${headers.location}`;
				if (!first.isCall && this.moves.size < MOST_MOVES) this.moves.add(move);
				if (first.isCall && statusCode < 307 && !this.moves.has(move)) mayHaveRun = true;
				visited.push(request.method + request.url.href);
				const from = request.url;
				request = redirected(request, statusCode, headers.location, visited);
				if (request.url.origin !== from.origin) {
					if (refusesUpgrade) throw upgradeFault(from, mask);
					this.upgradedOrigins.set(settingsHash, from.origin);
				}
				if (!mayHaveRun || request.method !== 'POST') continue;
				const reason = `The server answered the call with a redirect (HTTP ${statusCode}) in place of a result. It may lead to a login page: check the token or key in the credential.`;
				throw new Fault('http-status', reason, statusCode);
			}
		} catch (error) {
			if (!mayHaveRun || !(error instanceof Fault)) throw error;
			throw error.reworded(error.message, { effect: 'unknown' });
		}
	}

	async close(): Promise<void> {
		this.isClosed = true;
		await Promise.allSettled(
			[...this.routes.values()].map(async (route) => await (await route).dispatcher.destroy()),
		);
	}

	private async dispatch(request: HttpRequest): Promise<Dispatcher.ResponseData> {
		const { url, method, body, signal, token } = request;
		if (this.isClosed) throw new Fault('connection-lost', 'The connection has been closed.');
		const route = this.routes.get(url.origin) ?? this.openRoute(url);
		this.routes.set(url.origin, route);
		const { dispatcher, cookies, proxy } = await route;
		const headers = { ...this.fixedHeaders, ...request.headers };
		if (token !== undefined) headers.authorization = `Bearer ${token}`;
		const cookie = cookies.header(headers.cookie);
		if (cookie !== '') headers.cookie = cookie;
		const path = url.pathname + url.search;
		try {
			const options = { origin: url.origin, path, method, headers, body, signal };
			const reply = await dispatcher.request(Object.assign(options, NO_TIME_LIMITS));
			if (reply.headers['set-cookie']) cookies.keep(reply.headers['set-cookie']);
			return reply;
		} catch (error) {
			if (signal?.aborted) throw error;
			// Only a tunnel that the proxy turned down is aborted without our signal.
			if (!proxy || !isObject(error) || error.code !== 'UND_ERR_ABORTED')
				throw networkFault(error, url, proxy);
			const reason = `n8n's proxy refused to connect to ${url.host} (${messageOf(error)}). Ask the admin of this n8n to allow it there, or to add it to NO_PROXY.`;
			throw new Fault('unreachable', reason);
		}
	}

	private async openRoute(url: URL): Promise<Route> {
		const { network } = this.settings;
		await network?.assertAllowed(url).catch((error: unknown) => {
			// The rules look the host's name up, which can fail as it does on connecting.
			throw networkFault(error, url);
		});
		const cookies = new Cookies();
		const proxy = getProxyForUrl(url.origin);
		if (proxy === '')
			return { dispatcher: new Agent({ connect: { lookup: network?.lookup } }), cookies };
		try {
			const dispatcher = new ProxyAgent({ uri: proxy, proxyTunnel: false });
			return { dispatcher, cookies, proxy: new URL(proxy) };
		} catch {
			throw new Fault(
				'unreachable',
				"n8n's proxy setting is not a usable URL. Ask the admin of this n8n to check HTTP_PROXY, HTTPS_PROXY and ALL_PROXY.",
			);
		}
	}
}
