import { setMaxListeners } from 'node:events';
import { unescape } from 'node:querystring';
import { getProxyForUrl } from 'proxy-from-env';
import { Agent, type Dispatcher, ProxyAgent } from 'undici';
import type { RemoteAddress } from '../../settings/address';
import type { ServerSettings } from '../../settings/settings';
import { Fault, messageOf } from '../../fault';
import { isObject } from '../../json';
import { LIMITS } from '../../limits';
import { networkFault, redirectFault } from './httpFaults';

const REDIRECTS = [301, 302, 303, 307, 308];
/** A call's own time-out is the only one: undici's defaults end a silent call after five minutes. */
const NO_TIME_LIMITS = { headersTimeout: 0, bodyTimeout: 0 };

export interface HttpRequest {
	url: URL;
	method: string;
	headers: Headers;
	body?: string;
	signal?: AbortSignal;
}

interface Route {
	dispatcher: Dispatcher;
	proxy?: URL;
}

function staysAtOrigin(from: URL, to: URL): boolean {
	const upgraded = new URL(from);
	upgraded.protocol = 'https:';
	return to.origin === from.origin || (from.port === '' && to.origin === upgraded.origin);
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

function proxyRoute(uri: string): Route {
	try {
		return { dispatcher: new ProxyAgent({ uri, proxyTunnel: false }), proxy: new URL(uri) };
	} catch {
		throw new Fault(
			'unreachable',
			"n8n's proxy setting is not a usable URL. Ask the admin of this n8n to check HTTP_PROXY, HTTPS_PROXY and ALL_PROXY.",
		);
	}
}

function tunnelFault(error: unknown, url: URL): Fault {
	return new Fault(
		'unreachable',
		`n8n's proxy refused to connect to ${url.host} (${messageOf(error)}). Ask the admin of this n8n to allow it there, or to add it to NO_PROXY.`,
	);
}

/** Sends one server's requests with its credentials, within n8n's network rules and its origin. */
export class HttpClient {
	private readonly routes = new Map<string, Promise<Route>>();
	private readonly fixedHeaders: Record<string, string>;
	private isClosed = false;

	constructor(
		address: RemoteAddress,
		private readonly settings: ServerSettings,
	) {
		this.fixedHeaders = Object.fromEntries(fixedHeaders(address));
	}

	async send(request: HttpRequest): Promise<Dispatcher.ResponseData> {
		const { token } = this.settings;
		if (!token) return await this.follow(request);
		const first = await token.current();
		const reply = await this.follow(request, first);
		if (reply.statusCode !== 401) return reply;
		await reply.body.dump();
		await token.renew(first);
		return await this.follow(request, await token.current());
	}

	async close(): Promise<void> {
		this.isClosed = true;
		await Promise.allSettled(
			[...this.routes.values()].map(async (route) => await (await route).dispatcher.destroy()),
		);
	}

	private async follow(first: HttpRequest, token?: string): Promise<Dispatcher.ResponseData> {
		let request = first;
		const visited = new Set<string>();
		// A call is not sent to the same place twice, whatever the server says.
		while (visited.size <= LIMITS.redirects && !visited.has(request.method + request.url.href)) {
			visited.add(request.method + request.url.href);
			const reply = await this.dispatch(request, token);
			const { location } = reply.headers;
			if (!REDIRECTS.includes(reply.statusCode) || typeof location !== 'string') return reply;
			await reply.body.dump();
			if (!URL.canParse(location, request.url.href)) {
				throw new Fault('not-mcp', 'The server redirects to an invalid address. Check the URL.');
			}
			const url = new URL(location, request.url);
			if (!staysAtOrigin(request.url, url)) throw redirectFault(url);
			// 303 says that the request was carried out; the others say that it belongs elsewhere.
			const seeOther = reply.statusCode === 303;
			request = seeOther
				? { ...request, url, method: 'GET', body: undefined }
				: { ...request, url };
		}
		throw new Fault(
			'limit',
			`The server redirected in a circle, or more than ${LIMITS.redirects} times in a row. Check the URL.`,
		);
	}

	private async dispatch(request: HttpRequest, token?: string): Promise<Dispatcher.ResponseData> {
		const { url, method, body, signal } = request;
		const { dispatcher, proxy } = await this.route(url);
		const headers = { ...this.fixedHeaders, ...Object.fromEntries(request.headers) };
		if (token !== undefined) headers.authorization = `Bearer ${token}`;
		// All requests of a transport share one signal.
		if (signal) setMaxListeners(0, signal);
		const path = url.pathname + url.search;
		try {
			const options = { origin: url.origin, path, method, headers, body, signal };
			return await dispatcher.request({ ...options, ...NO_TIME_LIMITS });
		} catch (error) {
			if (signal?.aborted) throw error;
			// Only a tunnel that the proxy turned down is aborted without our signal.
			const isRefused = proxy && isObject(error) && error.code === 'UND_ERR_ABORTED';
			throw isRefused ? tunnelFault(error, url) : networkFault(error, url, proxy);
		}
	}

	private async route(url: URL): Promise<Route> {
		if (this.isClosed) throw new Fault('connection-lost', 'The connection has been closed.');
		const route = this.routes.get(url.origin) ?? this.openRoute(url);
		this.routes.set(url.origin, route);
		return await route;
	}

	private async openRoute(url: URL): Promise<Route> {
		const { network } = this.settings;
		await network?.assertAllowed(url).catch((error: unknown) => {
			// The rules look the host's name up, which can fail as it does on connecting.
			throw networkFault(error, url);
		});
		const proxy = getProxyForUrl(url.origin);
		if (proxy !== '') return proxyRoute(proxy);
		return { dispatcher: new Agent({ connect: { lookup: network?.lookup } }) };
	}
}
