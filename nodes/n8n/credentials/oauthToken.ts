import {
	type Mask,
	type NetworkRules,
	SIGN_IN_AGAIN,
	type TokenSource,
	createMask,
} from '../../mcp';
import { parseUrl } from '../../settings';
import { Fault, type JsonObject, isObject, textOrNothing } from '../../util';
import { assertIssuer } from './oauthIssuer';
import { refreshFault } from './oauthRefusal';

/** n8n's side of OAuth: it stores the token, and refreshes it under a lock that spans workers. */
export interface TokenStore {
	read(): Promise<JsonObject>;
	refresh(): Promise<unknown>;
}

/** Refreshes under way, by credential and token. Executions that hold the same token share one. */
const refreshes = new Map<string, Promise<void>>();

function tokenIn(data: JsonObject): JsonObject {
	return isObject(data.oauthTokenData) ? data.oauthTokenData : {};
}

function accessTokenIn(data: JsonObject): string {
	return textOrNothing(tokenIn(data).access_token) ?? '';
}

export class OAuthToken implements TokenSource {
	private value = '';
	private expiresAt = Infinity;
	private resource?: string;
	private stored: JsonObject = {};
	private renewal?: Promise<void>;
	private readonly secrets = new Set<string>();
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
		if (this.value === '' || Date.now() >= this.expiresAt) await this.renew(this.value);
		this.assertIsForServer();
		const { value, stored } = this;
		await assertIssuer(this.credentialId, stored, this.network);
		return value;
	}

	async renew(rejected: string): Promise<void> {
		if (rejected !== this.value) return;
		this.renewal ??= this.replace(rejected).finally(() => (this.renewal = undefined));
		await this.renewal;
	}

	/** Hides every token that has been seen, old ones too. */
	mask(text: string): string {
		this.maskSecrets ??= createMask([...this.secrets]);
		return this.maskSecrets(text);
	}

	/** Only one grant gets its first token without a person. */
	private get needsPerson(): boolean {
		return this.data.grantType !== 'clientCredentials';
	}

	/** n8n asks for whatever resource a server announces, which may be another server. */
	private assertIsForServer(): void {
		if (!this.resource || textOrNothing(this.data.resourceUrl)?.trim()) return;
		const server = new URL(parseUrl(String(this.data.serverUrl), 'Server URL')).origin;
		if (URL.canParse(this.resource) && new URL(this.resource).origin === server) return;
		throw new Fault(
			'not-allowed',
			`The OAuth token is for ${this.resource}, so it was not sent to ${server}. Did you change Server URL? ${SIGN_IN_AGAIN} If you know that both are the same server, enter the first as Resource URL in the credential.`,
		);
	}

	private async replace(rejected: string): Promise<void> {
		const key = `${this.credentialId} ${rejected}`;
		const refresh =
			refreshes.get(key) ??
			this.refreshUnlessReplaced(rejected).finally(() => refreshes.delete(key));
		refreshes.set(key, refresh);
		let stored: JsonObject;
		try {
			await refresh;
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
	}

	private async refreshUnlessReplaced(rejected: string): Promise<void> {
		if (accessTokenIn(await this.store.read()) === rejected) await this.store.refresh();
	}

	private adopt(data: JsonObject): void {
		const token = tokenIn(data);
		this.stored = data;
		this.value = accessTokenIn(data);
		this.resource = textOrNothing(token.resource);
		this.expiresAt = Number(token.n8n_expires_at) || Infinity;
		for (const secret of [this.value, token.refresh_token, token.id_token, data.clientSecret]) {
			if (typeof secret === 'string') this.secrets.add(secret);
		}
		this.maskSecrets = undefined;
	}
}
