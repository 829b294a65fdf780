import {
	Fault,
	type JsonObject,
	type RemoteAddress,
	SERVER_SEPARATOR,
	type ServerAddress,
	mergeHeaders,
	parseCommandLine,
	parseEnvironment,
	parseHeaders,
	parseJson,
	parseLooseJson,
	parsePastedConfig,
	parseUrl,
	textOf,
} from '../../mcp';
import type { ConnectionType } from './connectionTypes';

const HEADER_CHANGES = 'Add or Change Headers';

export interface NamedAddress {
	name?: string;
	address: ServerAddress;
	ignoredKeys?: string[];
}

/** A field's text. An expression can put an object or a list there, which the parsers read as JSON. */
export function asText(value: unknown): string {
	return typeof value === 'object' && value !== null ? JSON.stringify(value) : String(value ?? '');
}

/** When a credential is edited, n8n parses and prints these fields, which rounds such numbers. */
function changesText(changes: unknown, label: string): string {
	const text = asText(changes);
	if (parseJson(text) === undefined) return text;
	const root = parseLooseJson(text, label);
	const fragile = (root.type === 'object' ? root.entries : []).find(([, value]) => {
		const number = value.type === 'string' ? NaN : Number.parseFloat(textOf(value));
		return (
			Math.abs(number) > Number.MAX_SAFE_INTEGER ||
			(!isNaN(number) && String(number) !== textOf(value))
		);
	});
	if (!fragile) return text;
	throw new Fault(
		'invalid-settings',
		`${label}: type the number for "${fragile[0]}" again, in double quotes. Without them, n8n may change its digits when the credential is saved.`,
	);
}

function variablesIn(list: unknown, changes: unknown, label: string): Record<string, string> {
	const changesLabel = `Add or Change ${label}`;
	return {
		...parseEnvironment(asText(list), label),
		...parseEnvironment(changesText(changes, changesLabel), changesLabel),
	};
}

export function configVariables(data: JsonObject): Record<string, string> {
	return variablesIn(data.variables, data.variableChanges, 'Variables');
}

function remoteAddress(kind: RemoteAddress['kind'], url: unknown, data: JsonObject): RemoteAddress {
	const headers = mergeHeaders(
		parseHeaders(asText(data.headers), 'Headers'),
		parseHeaders(changesText(data.headerChanges, HEADER_CHANGES), HEADER_CHANGES),
	);
	return { kind, url: parseUrl(asText(url), 'URL'), headers };
}

function sseAddress(data: JsonObject): RemoteAddress {
	const address = remoteAddress('sse', data.sseUrl, data);
	const entered = asText(data.messagesPostEndpoint).trim();
	if (entered === '') return address;
	const absolute = entered.startsWith('/') ? new URL(address.url).origin + entered : entered;
	return { ...address, messagesUrl: parseUrl(absolute, 'Messages URL') };
}

function pastedAddresses(data: JsonObject): NamedAddress[] {
	const servers = parsePastedConfig(asText(data.config), configVariables(data));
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
		case 'cmd': {
			const env = variablesIn(data.environments, data.environmentChanges, 'Environment Variables');
			const cwd =
				asText(data.cwd)
					.trim()
					.replace(/^(["'])(.*)\1$/, '$2') || undefined;
			const commandLine = parseCommandLine(asText(data.command), asText(data.args), cwd);
			return [{ address: { kind: 'command', ...commandLine, env, cwd } }];
		}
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
