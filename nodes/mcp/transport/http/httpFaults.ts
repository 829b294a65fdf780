// Network errors and HTTP statuses to Faults, whose messages say what to check or change.
import { STATUS_CODES } from 'node:http';
import { ProtocolErrorCode, extractWWWAuthenticateParams } from '@modelcontextprotocol/client';
import { ownVariableName } from '../../../settings';
import {
	Fault,
	type FaultFacts,
	isObject,
	messageOf,
	namedWaitMs,
	shorten,
	valueAt,
} from '../../../util';
import { SIGN_IN_AGAIN, type ServerSettings } from '../../settings';
import { WEB_PAGE_STATUS } from '../transport';

const QUOTED_BODY_CHARACTERS = 400;
const BUSY_STATUSES = [429, 503];
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0)$/;
const NEVER_CONNECTED = ['EHOSTUNREACH', 'ENETUNREACH', 'EADDRNOTAVAIL', 'UND_ERR_CONNECT_TIMEOUT'];

/** An answer with a status of 300 or more. */
export interface Refusal {
	status: number;
	headers: Headers;
	body: string;
	json: unknown;
	/** The id and the error code in the body, where it is JSON-RPC. */
	id: unknown;
	code: unknown;
}

function hostAndPort(url: URL): string {
	return `${url.hostname}:${url.port || (url.protocol === 'https:' ? 443 : 80)}`;
}

/** The start of a body that has been masked, on one line, to end a sentence with. */
function quoteOf(body: string): string {
	const words = body.replace(/\s+/g, ' ').trim();
	return words ? `: ${shorten(words, QUOTED_BODY_CHARACTERS)}` : '.';
}

function unreachableReason(code: string, url: URL, detail: string): string | undefined {
	const host = hostAndPort(url);
	if (code === 'ECONNREFUSED') {
		const container = LOOPBACK.test(url.hostname)
			? ' Inside a container, localhost is the container itself: use the service name of another container, or host.docker.internal for the host.'
			: '';
		return `${host} refused the connection. Check that the server is running and that the port is right.${container}`;
	}
	if (code === 'ENOTFOUND' || code === 'EAI_AGAIN') {
		return `The host name "${url.hostname}" was not found. Check its spelling; in Docker, both containers must be on one network.`;
	}
	if (code.includes('SELF_SIGNED') || code.startsWith('UNABLE_TO_')) {
		const orElse = code.includes('SELF_SIGNED') ? '' : ' or comes from an unknown authority';
		return `The certificate of ${host} is self-signed${orElse}. To trust it, start n8n with NODE_EXTRA_CA_CERTS set to the path of that certificate (PEM).`;
	}
	if (code.includes('CERT')) {
		return `The certificate of ${host} is not valid (${detail}). Ask the server's owner to correct it.`;
	}
	if (code.startsWith('ERR_SSL') || code === 'EPROTO') {
		return `No secure connection to ${host} could be made (${code}). If the server speaks plain HTTP, start the URL with http://.`;
	}
	return NEVER_CONNECTED.includes(code)
		? `${host} cannot be reached (${code}). Check the URL and any firewall between n8n and the server.`
		: undefined;
}

export function networkFault(error: unknown, url: URL, proxy?: URL): Fault {
	if (error instanceof Fault) return error;
	const code = isObject(error) ? String(error.code) : '';
	// Through a proxy, only the certificate is the server's own.
	const blamesProxy = proxy !== undefined && !/CERT|UNABLE_TO_|SSL/.test(code);
	const reason = unreachableReason(code, blamesProxy ? proxy : url, messageOf(error));
	if (reason)
		return new Fault('unreachable', blamesProxy ? `n8n's proxy failed: ${reason}` : reason);
	return new Fault(
		'connection-lost',
		`The connection to ${hostAndPort(url)} was lost (${messageOf(error)}). Check the server's log.`,
	);
}

export function webPageFault(url: URL, body: string, { mask }: ServerSettings): Fault {
	const title = /<title[^<>]*>([^<]+)/i.exec(mask(body))?.[1].trim();
	const named = title ? ` ("${shorten(title, 100)}")` : '';
	return new Fault(
		'not-mcp',
		`A web page${named} answered at ${url.origin}, not an MCP server. It may be a login page. Check the URL, which often ends in /mcp or /sse, and the headers.`,
		WEB_PAGE_STATUS,
	);
}

export function foreignAnswerFault(url: URL, body: string, { mask }: ServerSettings): Fault {
	const quoted = quoteOf(mask(body.slice(0, 64 * 1024)));
	return new Fault(
		'not-mcp',
		`${url.origin} answered with something that is not an MCP message${quoted}\nCheck the URL, which often ends in /mcp or /sse, and the headers.`,
	);
}

export function cutOffFault(url: URL): Fault {
	return new Fault(
		'connection-lost',
		`The connection to ${url.host} was lost before the reply was complete. Check the log of the server and of any proxy in front of it.`,
	);
}

/** The user sees this only where a new session was refused too. */
export function sessionFault({ message, status, facts }: Fault): Fault {
	const advice =
		'The server no longer knows the session. If it runs several times behind a load balancer, that must send each session to the same one (sticky sessions).';
	return new Fault('session-expired', `${message}\n${advice}`, status, facts);
}

function redirectAdvice({ pathname: from }: URL, { pathname: to }: URL): string {
	// Behind a proxy, a server that only adds or drops a slash names its inner origin and path.
	if (to !== '/' && `${from}/`.endsWith(to)) {
		return 'It only wants a slash at the end of the path: add one to the URL in the credential.';
	}
	if (from.endsWith(`${to}/`)) {
		return 'It only wants no slash at the end of the path: remove it from the URL in the credential.';
	}
	return 'If that is the MCP server, enter its URL in the credential; if it is a login page, the server wants other headers or OAuth.';
}

export function redirectFault(from: URL, to: URL): Fault {
	return new Fault(
		'not-allowed',
		`The server redirects to another origin, ${to.origin}, and credentials are not carried there. ${redirectAdvice(from, to)}`,
	);
}

export function upgradeFault({ host, pathname }: URL, mask: (text: string) => string): Fault {
	return new Fault(
		'not-allowed',
		`The server redirects from http to https, so the first request and any token in it travel unencrypted. In the credential, let the URL begin with ${mask(`https://${host}${pathname}`)}`,
	);
}

function whereKeyGoes({ name }: ServerSettings): string {
	if (name === undefined) return 'the credential, under Bearer Token or Headers';
	return `the credential, under Variables: name one ${ownVariableName(name, 'Authorization')}, and write "Bearer" and a space before the token. A key for another header goes under that header's name, as in ${ownVariableName(name, 'X-API-Key')}`;
}

function keyAdvice(settings: ServerSettings, wantsOAuth: boolean): string {
	const { address, name } = settings;
	const headers = Object.entries(address.kind === 'command' ? {} : address.headers);
	if (headers.some(([header, value]) => /^authorization$/i.test(header) && !value.includes(' '))) {
		const remedy =
			name === undefined
				? 'enter the token in Bearer Token, and remove that header'
				: 'write "Bearer" and a space before it';
		return `The server turned the token down, and the Authorization header has no "Bearer" before it. In the credential, ${remedy}.`;
	}
	const check =
		headers.length > 0
			? `The server turned the token or key down. Check it in ${whereKeyGoes(settings)}.`
			: `The server wants a token or key. Enter it in ${whereKeyGoes(settings)}.`;
	return wantsOAuth
		? `${check} If you have none, the server wants OAuth: choose the connection type OAuth2 in the node, and sign in.`
		: check;
}

function authorizationAdvice(reply: Refusal, settings: ServerSettings): string {
	const challenge = extractWWWAuthenticateParams(new Response(null, { headers: reply.headers }));
	if (challenge.error === 'insufficient_scope') {
		const scope = challenge.scope
			? `the scope "${challenge.scope}"`
			: 'a scope that it does not name';
		const remedy = settings.token
			? 'In the credential, turn Register Automatically off, add it to Scope and press Switch account.'
			: `Enter a token that has it in ${whereKeyGoes(settings)}.`;
		return `The server requires ${scope}, which the token lacks. ${remedy}`;
	}
	if (settings.withoutSecrets) {
		return "URI Override points to another origin, so the credential's headers and token were not sent. Give that server a credential of its own, or use Headers Override.";
	}
	if (reply.status === 403) return 'The account or key may not use this server. Check its rights.';
	if (settings.token) return `The OAuth token was turned down. ${SIGN_IN_AGAIN}`;
	return keyAdvice(settings, challenge.resourceMetadataUrl !== undefined);
}

function statusAdvice(reply: Refusal, settings: ServerSettings, hasWorked: boolean): string {
	const { status, headers } = reply;
	if (status === 401 || status === 403) return authorizationAdvice(reply, settings);
	if (status === 413) return 'The request is larger than the server accepts. Send less at a time.';
	if (status === 429) {
		const wait = headers.get('retry-after');
		return `The server limits the rate of requests. Try again later${wait ? ` (Retry-After: ${wait})` : ''}.`;
	}
	if (status >= 500) {
		return 'The server, or a proxy in front of it, has failed. Check its log or try again later.';
	}
	if (hasWorked) return '';
	return status === 404 || status === 405
		? 'Check the URL: it often ends in /mcp or /sse.'
		: 'Check the URL and the headers.';
}

function rpcErrorIn({ json, code }: Refusal): FaultFacts['rpc'] {
	// Many web APIs also answer with `error.code`.
	if (typeof code !== 'number' || (code >= 0 && valueAt(json, 'jsonrpc') === undefined)) return;
	return { code, data: valueAt(json, 'error', 'data') };
}

/** Retry-After holds seconds or a date. A date is read by the server's own clock, where it gives it. */
function retryAfterMs({ status, headers, body }: Refusal): number | undefined {
	if (!BUSY_STATUSES.includes(status)) return undefined;
	const wait = headers.get('retry-after')?.trim();
	if (!wait) return namedWaitMs(body);
	if (/^\d+(\.\d+)?$/.test(wait)) return Math.ceil(Number(wait) * 1000);
	const now = Date.parse(headers.get('date') ?? '') || Date.now();
	const ms = /\d:\d/.test(wait) ? Date.parse(wait) - now : NaN;
	return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

/** A page's words, since its first few hundred characters are markup. */
function pageText(html: string): string {
	return html
		.split(/<(?=[a-z/!])/i)
		.filter((part) => !/^(?:style|script)\b/i.test(part))
		.map((part) => part.slice(part.indexOf('>') + 1))
		.join(' ');
}

/** @param hasWorked The server has accepted a message at this URL, which is therefore right. */
export function statusFault(reply: Refusal, settings: ServerSettings, hasWorked: boolean): Fault {
	const { status, body } = reply;
	const isPage = /^\s*<(?:!doctype html|html|head|body)/i.test(body);
	const masked = settings.mask(body);
	const quoted = quoteOf(isPage ? pageText(masked) : masked);
	const page = isPage ? ' with a web page, not as an MCP server' : '';
	const answer = `The server answered HTTP ${status} (${STATUS_CODES[status] ?? 'unknown status'})${page}${quoted}`;
	const facts = { rpc: rpcErrorIn(reply), retryAfterMs: retryAfterMs(reply) };
	const refusesRevision = facts.rpc?.code === ProtocolErrorCode.UnsupportedProtocolVersion;
	if (refusesRevision && !BUSY_STATUSES.includes(status)) {
		return new Fault('unsupported-revision', answer, status, facts);
	}
	const code = status === 401 || status === 403 ? 'unauthorized' : 'http-status';
	const advice = statusAdvice(reply, settings, hasWorked);
	// What to change comes first where it is certain, and the server's words say little more.
	const lines = status === 401 ? [advice, answer] : [answer, advice];
	return new Fault(code, lines.join('\n').trimEnd(), status, facts);
}
