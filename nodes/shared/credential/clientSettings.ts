import { createHash } from 'node:crypto';
import {
	type CallLedger,
	type ClientSettings,
	DEFAULT_TIME,
	type JsonObject,
	type Mask,
	REVISIONS,
	type ServerSettings,
	type TimeLimits,
	canonicalJson,
	createMask,
	forwardedVariables,
	parseArgumentLimits,
	parsePolicy,
	secretsOf,
	secretsOfVariables,
} from '../../mcp';
import type { ConnectionType } from './connectionTypes';
import {
	type NamedAddress,
	asText,
	configVariables,
	credentialAddresses,
} from './credentialAddresses';
import { type EgressFilter, networkRules } from './networkRules';
import { OAuthToken, type TokenStore } from './oauthToken';
import { NO_OVERRIDES, type Overrides, applyOverrides } from './overrides';

/** A timer of 2^31 ms or more fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 10_000;

export interface CredentialSource {
	type: ConnectionType;
	id: string;
	data: JsonObject;
	hasExpression?: boolean;
	egressFilter?: EgressFilter;
	tokenStore?: TokenStore;
	ledger?: CallLedger;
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
function maskFor(addresses: NamedAddress[], data: JsonObject, token?: OAuthToken): Mask {
	let mask: Mask | undefined;
	return (text) => {
		mask ??= createMask([
			...addresses.flatMap(({ address }) => secretsOf(address)),
			...secretsOfVariables(configVariables(data)),
			...secretsOfVariables(forwardedVariables()),
		]);
		return mask(token ? token.mask(text) : text);
	};
}

function describeUnobeyed({ name, limits }: NamedAddress): string[] {
	return (limits?.unobeyed ?? []).map(
		(key) =>
			`"${key}" in the Configuration of "${name}" is another program's setting, and protects nothing in n8n. Remove it, and limit the server with Allowed Tools or Blocked Tools.`,
	);
}

/** What follows from a credential's values alone. */
interface Parsed extends Pick<ClientSettings, 'policy' | 'limits' | 'unobeyed'> {
	entered: NamedAddress[];
	/** A hash of the values that tell one connection from another. */
	fingerprint: string;
}

function parse(type: ConnectionType, data: JsonObject): Parsed {
	const entered = credentialAddresses(type, data);
	const serverNames = entered.flatMap(({ name }) => name ?? []);
	// Limits are checked for each call, so items whose limits differ can share a connection.
	const { oauthTokenData: _token, argumentLimits, maxCalls: _budget, ...identifying } = data;
	return {
		entered,
		fingerprint: digest(identifying),
		policy: parsePolicy(
			asText(data.allowedTools),
			asText(data.blockedTools),
			asText(data.pinnedTools),
			serverNames,
			new Map(entered.flatMap(({ name = '', limits }) => (limits ? [[name, limits]] : []))),
		),
		limits: parseArgumentLimits(argumentLimits, serverNames),
		unobeyed: entered.flatMap(describeUnobeyed),
	};
}

/** By reading of the credential, which may serve several turns of an agent. */
const parsedReadings = new WeakMap<JsonObject, Parsed>();

export function clientSettings(
	source: CredentialSource,
	overrides: Overrides = NO_OVERRIDES,
): ClientSettings {
	const { type, id, data, hasExpression, egressFilter, tokenStore, ledger } = source;
	const parsed = parsedReadings.get(data) ?? parse(type, data);
	parsedReadings.set(data, parsed);
	const { entered, fingerprint, policy, limits, unobeyed } = parsed;
	const aimed = entered.map(({ name, address }) => ({
		name,
		...applyOverrides(address, overrides, data),
	}));
	const token =
		tokenStore && new OAuthToken(id, data, tokenStore, networkRules(data, egressFilter));
	const mask = maskFor([...entered, ...aimed], data, token);
	const reuse = data.reuse === 'shared' || data.reuse === 'ready' ? data.reuse : 'execution';

	const servers = aimed.map(({ name, address, withoutSecrets }): ServerSettings => {
		const slot = JSON.stringify([type.value, id, name]);
		const hasOwnAuthorization =
			address.kind !== 'command' &&
			Object.keys(address.headers).some((header) => /^authorization$/i.test(header));
		return {
			name,
			address,
			slot,
			identity: digest([slot, fingerprint, address]),
			hasExpression,
			signIn: data.oauthTokenData ? digest(data.oauthTokenData) : undefined,
			reuse,
			revision: REVISIONS.find((revision) => revision === data.protocolVersion),
			time: timeLimits(data, address.kind === 'command'),
			network: networkRules(data, egressFilter),
			token: withoutSecrets || hasOwnAuthorization ? undefined : token,
			withoutSecrets,
			mask,
		};
	});
	for (const warning of unobeyed) ledger?.warn(warning);
	return { servers, policy, limits, fixed: [], unobeyed, ledger, mask };
}
