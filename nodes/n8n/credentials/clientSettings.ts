// A credential's values, with a node's overrides, to all that the client needs for a call.
import { createHash } from 'node:crypto';
import {
	type CallRecorder,
	type ClientSettings,
	type Mask,
	REVISIONS,
	type SavedVersion,
	type Secret,
	type ServerSettings,
	type TimeLimits,
	createMask,
	forwardedVariables,
	keysAmong,
	parseAccess,
	parseArgumentLimits,
	parsePolicy,
	secretsOf,
	secretsOfVariables,
} from '../../mcp';
import { type NamedAddress, configVariables, credentialAddresses } from '../../settings';
import { DEFAULT_TIME, HIDDEN_MARK, type JsonObject, asText, canonicalJson } from '../../util';
import type { EgressFilter } from '../hostModules';
import type { ConnectionType } from './connectionTypes';
import { type Overrides, applyOverrides, networkRules } from './networkRules';
import { OAuthToken, type TokenStore } from './oauthToken';

/** A timer of 2^31 ms or more fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 10_000;

export interface CredentialSource {
	type: ConnectionType;
	id: string;
	data: JsonObject;
	hasExpression?: boolean;
	savedVersion?: SavedVersion;
	egressFilter?: EgressFilter;
	tokenStore?: TokenStore;
	recorder?: CallRecorder;
	/** The latest settings from these values, which may serve many items and an agent's turns. */
	parsed?: { last?: Overrides & { settings: ClientSettings } };
}

function milliseconds(value: unknown, fallback: number): number {
	return Number(value) > 0 ? Math.min(Number(value), LONGEST_TIMER_MS) : fallback;
}

function digest(value: unknown): string {
	return createHash('sha256').update(canonicalJson(value)).digest('hex');
}

function timeLimits(data: JsonObject, isLocal: boolean): TimeLimits {
	const request = milliseconds(
		data.timeout ?? data.httpTimeout ?? data.sseTimeout,
		DEFAULT_TIME.request,
	);
	return {
		request,
		start: isLocal ? milliseconds(data.startTimeout, DEFAULT_TIME.start) : request,
		// Just past the plain time-out, whose message is the right one when no progress came.
		ceiling: Math.max(milliseconds(data.progressTimeout, DEFAULT_TIME.ceiling), request + 100),
		idle: milliseconds(data.idleTimeout, DEFAULT_TIME.idle),
	};
}

/** Most runs have no error to mask, so the secrets are gathered on first use. */
function masksFor(
	addresses: NamedAddress[],
	data: JsonObject,
	token?: OAuthToken,
): Pick<ClientSettings, 'mask' | 'hiderForModel'> {
	let secrets: Secret[] | undefined;
	let mask: Mask | undefined;
	const gathered = (): Secret[] =>
		(secrets ??= [
			...addresses.flatMap(({ address }) => secretsOf(address)),
			...secretsOfVariables(configVariables(data)),
			...secretsOfVariables(forwardedVariables()),
		]);
	return {
		mask: (text) => (mask ??= createMask(gathered()))(token ? token.mask(text) : text),
		hiderForModel() {
			const keys = keysAmong([...gathered(), ...(token?.secrets ?? [])]);
			return keys.length > 0 ? createMask(keys, HIDDEN_MARK) : undefined;
		},
	};
}

function describeUnobeyed({ name, limits }: NamedAddress): string[] {
	return (limits?.unobeyed ?? []).map(
		(key) =>
			`"${key}" in the Configuration of "${name}" is another program's setting, and protects nothing in n8n. Remove it, and limit the server with Allowed Tools or Blocked Tools.`,
	);
}

function parseSettings(source: CredentialSource, overrides: Overrides): ClientSettings {
	const { type, id, data, hasExpression, savedVersion, egressFilter, tokenStore } = source;
	const unobeyed: string[] = [];
	const entered = credentialAddresses(type, data, (warning) => unobeyed.push(warning));
	const aimed = entered.map(({ name, address }) => ({
		name,
		...applyOverrides(address, overrides, data),
	}));
	const network = networkRules(data, egressFilter);
	const token = tokenStore && new OAuthToken(id, data, tokenStore, network);
	const { mask, hiderForModel } = masksFor([...entered, ...aimed], data, token);
	const reuse = data.reuse === 'shared' || data.reuse === 'ready' ? data.reuse : 'execution';
	// Limits are checked for each call, so items whose limits differ can share a connection.
	const { oauthTokenData, argumentLimits, maxCalls: _, ...identifying } = data;

	const servers = aimed.map(({ name, address, withoutSecrets }): ServerSettings => {
		const serverId = JSON.stringify([type.value, id, name]);
		const hasOwnAuthorization =
			address.kind !== 'command' &&
			Object.keys(address.headers).some((header) => /^authorization$/i.test(header));
		return {
			name,
			address,
			access: parseAccess(data),
			serverId,
			settingsHash: digest([serverId, identifying, address]),
			settingsVersion: performance.now(),
			hasExpression,
			credentialHash: hasExpression ? undefined : digest(identifying),
			savedVersion,
			signIn: oauthTokenData ? digest(oauthTokenData) : undefined,
			reuse,
			revision: REVISIONS.find((revision) => revision === data.protocolVersion),
			time: timeLimits(data, address.kind === 'command'),
			network,
			token: withoutSecrets || hasOwnAuthorization ? undefined : token,
			withoutSecrets,
			mask,
		};
	});
	const serverNames = servers.flatMap(({ name }) => name ?? []);
	const policy = parsePolicy(
		asText(data.allowedTools),
		asText(data.blockedTools),
		asText(data.pinnedTools),
		serverNames,
		new Map(entered.flatMap(({ name = '', limits }) => (limits ? [[name, limits]] : []))),
	);
	const limits = parseArgumentLimits(argumentLimits, serverNames);
	unobeyed.push(...entered.flatMap(describeUnobeyed));
	return { servers, policy, limits, fixed: [], unobeyed, mask, hiderForModel };
}

/** @param parameter Reads the node, which may override the URL and the headers. */
export function clientSettings(
	source: CredentialSource,
	parameter: (name: string) => unknown = () => '',
): ClientSettings {
	const uri = asText(parameter('uriOverride'));
	const headers = asText(parameter('headersOverride'));
	const parsed = (source.parsed ??= {});
	if (parsed.last?.uri !== uri || parsed.last.headers !== headers)
		parsed.last = { uri, headers, settings: parseSettings(source, { uri, headers }) };
	const { settings } = parsed.last;
	for (const warning of settings.unobeyed) source.recorder?.warn(warning);
	return { ...settings, recorder: source.recorder };
}
