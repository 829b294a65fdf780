// A credential's fields to the addresses of its servers, with the secrets filled in.
//   Bearer Token   t1    Bearer t1    "Authorization": "Bearer t1",
//   Messages URL   https://example.com/messages    /messages
import { type JsonObject, asText } from '../util';
import { type ServerAddress, parseUrl } from './address';
import { parseCommandLine } from './commandLine';
import { toHeaders } from './headers';
import { toEnvironment } from './namedValues';
import { type NamedServer, parsePastedConfig } from './pastedConfig';
import { escaperFor, fillArguments, refusePlaceholder } from './placeholders';
import { ENVIRONMENT, HEADERS, type SecretList, VARIABLES, rowsOf, secretIn } from './secretRows';
import { invalid } from './text';
import { withTextList } from './textLists';

/** Stands for Key in URL, under whatever name a README gave it. */
const URL_KEY = /\$\{[\w:.-]+\}/g;

/** Only a server of a pasted configuration has a name. */
export type NamedAddress = Partial<NamedServer> & { address: ServerAddress };
type Values = Record<string, string>;

function withoutPlaceholders(values: Values, label: string): Values {
	for (const [name, value] of Object.entries(values)) refusePlaceholder(value, `${label}: ${name}`);
	return values;
}

function variablesIn(list: SecretList, data: JsonObject): Values {
	const rows = withTextList(list, data, rowsOf(list, data));
	return withoutPlaceholders(toEnvironment(rows), list.label);
}

function headersIn(data: JsonObject): Values {
	let rows = rowsOf(HEADERS, data);
	const token = bearerToken(data);
	if (token) {
		const rival = rows.find(({ name, value }) => /^authorization$/i.test(name) && value)?.where;
		if (rival)
			throw invalid(`Bearer Token and ${rival} both set Authorization. Empty one of them.`);
		rows = rows.filter(({ name }) => !/^authorization$/i.test(name));
		rows.push({ name: 'Authorization', value: `Bearer ${token}`, where: 'Bearer Token' });
	}
	return withoutPlaceholders(toHeaders(withTextList(HEADERS, data, rows)), HEADERS.label);
}

function bearerToken(data: JsonObject): string {
	const field = 'Bearer Token';
	const typed = secretIn(data.bearerToken, field);
	// It is often copied with the rest of its line. No token holds a quote or ends in a comma.
	const token = typed
		.replace(/["'“”]|,$/g, '')
		.replace(/^(?:authorization[:=]\s*)?(?:bearer(?:\s+|$))?/i, '');
	if (token === '' && typed !== '') {
		throw invalid(`${field} holds no token. Enter what follows "Bearer".`);
	}
	refusePlaceholder(token, field);
	if (/\s/.test(token)) {
		throw invalid(
			`${field} holds a space. Enter the token alone; any other header goes under Headers.`,
		);
	}
	return token;
}

/** The values that take the place of `${NAME}` in a configuration or a URL. */
export function configVariables(data: JsonObject): Record<string, string> {
	const key = secretIn(data.urlKey, 'Key in URL');
	return key === '' ? variablesIn(VARIABLES, data) : { KEY: key };
}

function urlIn(typed: unknown, field: string, data: JsonObject): string {
	const text = asText(typed);
	const { KEY: key } = configVariables(data);
	const [reference, other] = new Set(text.match(URL_KEY));
	if (other !== undefined) {
		throw invalid(
			`${field} uses both ${reference} and ${other}, and Key in URL fills only one. Write the other's value into the address.`,
		);
	}
	if (reference && !key)
		throw invalid(`${field} uses ${reference}. Enter its value in Key in URL.`);
	const url = text.replaceAll(URL_KEY, (_, offset: number) => escaperFor(text)(key, offset));
	refusePlaceholder(url.trim(), field);
	return parseUrl(url, field);
}

function commandAddress(data: JsonObject): ServerAddress {
	const env = variablesIn(ENVIRONMENT, data);
	const folder = asText(data.cwd).trim();
	const cwd = folder.replace(/^(["'])(.*)\1$/, '$2') || undefined;
	const { command, args } = parseCommandLine(asText(data.command), asText(data.args), cwd);
	return { kind: 'command', command, args: fillArguments([command, ...args], env), env, cwd };
}

function sseAddress(data: JsonObject): ServerAddress {
	const url = urlIn(data.sseUrl, 'URL', data);
	const address = { kind: 'sse' as const, url, headers: headersIn(data) };
	const entered = asText(data.messagesPostEndpoint).trim();
	if (entered === '') return address;
	const absolute = entered.startsWith('/') ? new URL(url).origin + entered : entered;
	return { ...address, messagesUrl: urlIn(absolute, 'Messages URL', data) };
}

/** `value` is that of the node's Connection Type. */
export function credentialAddresses(
	{ value }: { value: string },
	data: JsonObject,
	warn?: (warning: string) => void,
): NamedAddress[] {
	if (value === 'config') {
		const servers = parsePastedConfig(asText(data.config), configVariables(data), warn);
		for (const { address } of servers) if (address.kind === 'command') address.isPasted = true;
		return servers;
	}
	if (value === 'cmd') return [{ address: commandAddress(data) }];
	if (value === 'sse') return [{ address: sseAddress(data) }];
	const isOAuth = value === 'oauth';
	const url = isOAuth ? serverUrlIn(data) : urlIn(data.httpStreamUrl, 'URL', data);
	return [{ address: { kind: 'http', url, headers: isOAuth ? {} : headersIn(data) } }];
}

export function serverUrlIn(data: JsonObject): string {
	return parseUrl(asText(data.serverUrl), 'Server URL');
}
