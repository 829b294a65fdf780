import { SERVER_SEPARATOR } from '../../mcp';
import {
	type PastedLimits,
	type RemoteAddress,
	type ServerAddress,
	fillArguments,
	fillLeftovers,
	parseCommandLine,
	parsePastedConfig,
	parseUrl,
	refuseLeftover,
} from '../../settings';
import { Fault, type JsonObject } from '../../util';
import type { ConnectionType } from './connectionTypes';
import { headersIn, variablesIn } from './namedSecrets';
import { ENVIRONMENT, VARIABLES, asText, rowsOf, secretIn } from './secretLists';

export { asText };

/** Stands for Key in URL, under whatever name a README gave it. */
const URL_KEY = /\$\{[\w:.-]+\}/g;

export interface NamedAddress {
	name?: string;
	address: ServerAddress;
	ignoredKeys?: string[];
	limits?: PastedLimits;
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
		throw new Fault(
			'invalid-settings',
			`${field} uses both ${reference} and ${other}, and Key in URL fills only one. Write the other's value into the address.`,
		);
	}
	if (reference !== undefined && key === undefined) {
		throw new Fault(
			'invalid-settings',
			`${field} uses ${reference}. Enter its value in Key in URL.`,
		);
	}
	const url = text.replaceAll(URL_KEY, () => key);
	refuseLeftover(url.trim(), field);
	return parseUrl(url, field);
}

function remoteAddress(kind: RemoteAddress['kind'], url: unknown, data: JsonObject): RemoteAddress {
	return { kind, url: urlIn(url, 'URL', data), headers: headersIn(data) };
}

function commandAddress(data: JsonObject): ServerAddress {
	const env = variablesIn(ENVIRONMENT, data);
	const cwd =
		asText(data.cwd)
			.trim()
			.replace(/^(["'])(.*)\1$/, '$2') || undefined;
	const { command, args } = parseCommandLine(asText(data.command), asText(data.args), cwd);
	// Rows alone fill in `${NAME}`: beside a list saved earlier, the program got it as typed.
	const rows = new Map(rowsOf(ENVIRONMENT, data).map(({ name, value }) => [name, value]));
	const address = { kind: 'command' as const, command, args, env, cwd };
	return fillLeftovers({ ...address, args: fillArguments(address, rows) }, env, {
		field: 'Arguments',
		variables: ENVIRONMENT.label,
	});
}

function sseAddress(data: JsonObject): RemoteAddress {
	const address = remoteAddress('sse', data.sseUrl, data);
	const entered = asText(data.messagesPostEndpoint).trim();
	if (entered === '') return address;
	const absolute = entered.startsWith('/') ? new URL(address.url).origin + entered : entered;
	return { ...address, messagesUrl: urlIn(absolute, 'Messages URL', data) };
}

function markedAsPasted(address: ServerAddress): ServerAddress {
	return address.kind === 'command' ? { ...address, isPasted: true } : address;
}

function pastedAddresses(data: JsonObject): NamedAddress[] {
	const variables = configVariables(data);
	const servers = parsePastedConfig(asText(data.config), variables).map((server) => ({
		...server,
		address: fillLeftovers(markedAsPasted(server.address), variables, {
			field: `Configuration, server "${server.name}"`,
			variables: VARIABLES.label,
		}),
	}));
	const prefixes = servers.map(({ name }) => name + SERVER_SEPARATOR);
	const hidden = prefixes.findIndex((prefix) =>
		prefixes.some((other) => other !== prefix && prefix.startsWith(other)),
	);
	if (hidden === -1) return servers;
	throw new Fault(
		'invalid-settings',
		`The server name "${servers[hidden].name}" starts with another server's name and an underscore, so their tools could not be told apart. Rename it in Configuration.`,
	);
}

export function credentialAddresses({ value }: ConnectionType, data: JsonObject): NamedAddress[] {
	switch (value) {
		case 'cmd':
			return [{ address: commandAddress(data) }];
		case 'http':
			return [{ address: remoteAddress('http', data.httpStreamUrl, data) }];
		case 'sse':
			return [{ address: sseAddress(data) }];
		case 'oauth':
			return [
				{
					address: {
						kind: 'http',
						url: parseUrl(asText(data.serverUrl), 'Server URL'),
						headers: {},
					},
				},
			];
		case 'config':
			return pastedAddresses(data);
	}
}
