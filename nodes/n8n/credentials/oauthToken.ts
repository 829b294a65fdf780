// The token of an OAuth2 credential: when it is renewed, and where it may be sent.
import {
	type Mask,
	type NetworkRules,
	SIGN_IN_AGAIN,
	type TokenSource,
	announcedIssuers,
	createMask,
} from '../../mcp';
import { serverUrlIn } from '../../settings';
import {
	Fault,
	type JsonObject,
	messageOf,
	processState,
	shorten,
	textOrNothing,
	valueAt,
} from '../../util';

/** n8n's side of OAuth: it stores the token, and refreshes it under a lock that spans workers. */
export interface TokenStore {
	read(): Promise<JsonObject>;
	refresh(): Promise<unknown>;
}

declare global {
	interface McpToolkitState {
		/** Refreshes under way, by credential and token. Executions with the same token share one. */
		oauthRefreshes?: Map<string, Promise<Renewal>>;
		/** The sign-in services that a server has announced lately, by credential and URL. */
		oauthIssuers?: Map<string, Promise<string[]>>;
	}
}

type Renewal = Awaited<ReturnType<TokenSource['renew']>>;

const TOKEN_NAMES = ['access_token', 'refresh_token', 'id_token'];
const REMEMBER_ISSUERS_MS = 300_000;
const TEMPORARY_ERRORS: unknown[] = ['temporarily_unavailable', 'server_error', 'slow_down'];

function tokenText(data: JsonObject, name: string): string {
	return textOrNothing(valueAt(data, 'oauthTokenData', name)) ?? '';
}

export class OAuthToken implements TokenSource {
	private stored: JsonObject = {};
	private renewal?: Promise<Renewal>;
	private lastRenewal: Renewal = 'taken';
	readonly secrets = new Set<string>();
	private maskSecrets?: Mask;

	constructor(
		private readonly credentialId: string,
		private readonly data: JsonObject,
		private readonly store: TokenStore,
		private readonly network: NetworkRules,
	) {
		this.adopt(data);
	}

	async current(): Promise<string> {
		if (this.value === '' && this.needsPerson) {
			throw new Fault(
				'unauthorized',
				'The OAuth2 credential is not connected. Open it and press Connect. If n8n then says "Failed to discover", check Server URL.',
			);
		}
		if (this.isOver && (await this.renew(this.value)) === 'taken' && this.isOver)
			await this.renew(this.value);
		const { value, stored } = this;
		this.assertIsForServer();
		await assertIssuer(this.credentialId, stored, this.network);
		return value;
	}

	async renew(rejected: string): Promise<Renewal> {
		if (rejected !== this.value) return this.lastRenewal;
		this.renewal ??= this.replace(rejected).finally(() => (this.renewal = undefined));
		return await this.renewal;
	}

	/** Hides every token that has been seen, old ones too. */
	mask(text: string): string {
		this.maskSecrets ??= createMask([...this.secrets]);
		return this.maskSecrets(text);
	}

	private get value(): string {
		return tokenText(this.stored, 'access_token');
	}

	private get isOver(): boolean {
		const expiresAt = Number(valueAt(this.stored, 'oauthTokenData', 'n8n_expires_at')) || Infinity;
		return this.value === '' || Date.now() >= expiresAt;
	}

	/** Only one grant gets its first token without a person. */
	private get needsPerson(): boolean {
		return this.data.grantType !== 'clientCredentials';
	}

	/** n8n asks for whatever resource a server announces, which may be another server. */
	private assertIsForServer(): void {
		const resource = tokenText(this.stored, 'resource');
		if (!resource || textOrNothing(this.data.resourceUrl)?.trim()) return;
		const server = new URL(serverUrlIn(this.data)).origin;
		if (haveSameOrigin(resource, server)) return;
		throw new Fault(
			'not-allowed',
			`The OAuth token is for ${resource}, so it was not sent to ${server}. Did you change Server URL? ${SIGN_IN_AGAIN} If you know that both are the same server, enter the first as Resource URL in the credential.`,
		);
	}

	private async replace(rejected: string): Promise<Renewal> {
		const refreshes = (processState().oauthRefreshes ??= new Map());
		const key = `${this.credentialId} ${rejected}`;
		const refresh =
			refreshes.get(key) ??
			this.refreshUnlessReplaced(rejected).finally(() => refreshes.delete(key));
		refreshes.set(key, refresh);
		let stored: JsonObject;
		try {
			this.lastRenewal = await refresh;
			stored = await this.store.read();
		} catch (error) {
			throw refreshFault(error, this.needsPerson, (text) => this.mask(text));
		}
		// The stored token would now be another server's.
		if (stored.serverUrl !== this.data.serverUrl) {
			throw new Fault(
				'unauthorized',
				"The credential's Server URL was changed while it was in use. Run the workflow again.",
			);
		}
		this.adopt(stored);
		return this.lastRenewal;
	}

	private async refreshUnlessReplaced(rejected: string): Promise<Renewal> {
		if (tokenText(await this.store.read(), 'access_token') !== rejected) return 'taken';
		await this.store.refresh();
		return 'refreshed';
	}

	private adopt(data: JsonObject): void {
		this.stored = data;
		const tokens = TOKEN_NAMES.map((name) => tokenText(data, name));
		for (const secret of [...tokens, textOrNothing(data.clientSecret)])
			if (secret) this.secrets.add(secret);
		this.maskSecrets = undefined;
	}
}

function haveSameOrigin(one: string, other: string): boolean {
	return URL.canParse(one) && URL.canParse(other) && new URL(one).origin === new URL(other).origin;
}

/**
 * n8n keeps the `iss` that came back with the sign-in, and never looks at it. It must name the
 * service that the server announces, or the one that the user entered by hand.
 */
async function assertIssuer(id: string, data: JsonObject, network: NetworkRules): Promise<void> {
	const given = valueAt(data, 'oauthTokenData', 'callbackQueryString', 'iss');
	if (given === undefined || data.grantType === 'clientCredentials') return;
	const [iss, authUrl] = [String(given), String(data.authUrl)];
	const isWhereUserSignedIn = haveSameOrigin(iss, authUrl);
	if (isWhereUserSignedIn && data.useDynamicClientRegistration === false) return;
	const announced = (processState().oauthIssuers ??= new Map<string, Promise<string[]>>());
	const key = `${id} ${serverUrlIn(data)}`;
	if (!announced.has(key)) {
		announced.set(key, announcedIssuers(serverUrlIn(data), network));
		setTimeout(() => announced.delete(key), REMEMBER_ISSUERS_MS).unref();
	}
	const issuers = (await announced.get(key)) ?? [];
	if (issuers.length > 0 ? issuers.includes(iss) : isWhereUserSignedIn) return;
	// The next try asks again, as the server may have been down or been set up anew.
	announced.delete(key);
	throw new Fault(
		'not-allowed',
		`The sign-in was answered by ${shorten(iss, 200)}, but ${shorten(issuers[0] ?? authUrl, 200)} was expected, so its token was not sent. Open the credential, press Disconnect, then Connect. If this happens again, tell the server's owner.`,
	);
}

/** Why n8n got no new token. `needsPerson` is false for the grant that has no sign-in. */
function refreshFault(error: unknown, needsPerson: boolean, mask: Mask): Fault {
	const reason = mask(messageOf(error) || String(valueAt(error, 'code'))).replace(/\.$/, '');
	// n8n's OAuth client throws an Axios error only for a 5xx, or for no answer at all.
	const isOutage =
		valueAt(error, 'isAxiosError') === true ||
		[408, 429].includes(Number(valueAt(error, 'status'))) ||
		TEMPORARY_ERRORS.includes(valueAt(error, 'body', 'error'));
	if (isOutage) {
		const kept = needsPerson ? ' Your sign-in is kept, so there is no need to repeat it.' : '';
		return new Fault(
			'unreachable',
			`The server's sign-in service is down, so no new token could be had (${reason}).${kept} Try again later.`,
		);
	}
	return new Fault(
		'unauthorized',
		needsPerson
			? `The sign-in has expired or was revoked, and could not be refreshed (${reason}). ${SIGN_IN_AGAIN}`
			: `The sign-in service gave no token (${reason}). Check Client ID, Client Secret, Scope and Access Token URL in the credential.`,
	);
}
