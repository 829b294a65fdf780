import type { TokenSource } from '../mcp/config/settings';
import { Fault, messageOf } from '../mcp/fault';
import { type JsonObject, isObject, textOrNothing } from '../mcp/json';
import { createMask } from '../mcp/secrets';

/** n8n's side of OAuth: it stores the token, and refreshes it under a lock that spans workers. */
export interface TokenStore {
	read(): Promise<JsonObject>;
	refresh(): Promise<unknown>;
}

export class OAuthToken implements TokenSource {
	private value = '';
	private expiresAt = Infinity;
	private renewal?: Promise<void>;
	private readonly secrets = new Set<string>();

	constructor(
		data: JsonObject,
		private readonly store: TokenStore,
	) {
		this.adopt(data);
	}

	async current(): Promise<string> {
		if (this.value === '') {
			throw new Fault(
				'unauthorized',
				'The OAuth2 credential is not connected. Open it and press Connect.',
			);
		}
		if (Date.now() >= this.expiresAt) await this.renew(this.value);
		return this.value;
	}

	async renew(rejected: string): Promise<void> {
		if (rejected !== this.value) return;
		this.renewal ??= this.replace(rejected).finally(() => (this.renewal = undefined));
		await this.renewal;
	}

	/** Hides every token that has been seen, old ones too. */
	mask(text: string): string {
		return createMask([...this.secrets])(text);
	}

	private async replace(rejected: string): Promise<void> {
		try {
			// Another execution may have refreshed it already.
			this.adopt(await this.store.read());
			if (this.value !== rejected) return;
			await this.store.refresh();
			this.adopt(await this.store.read());
		} catch (error) {
			throw new Fault(
				'unauthorized',
				`The OAuth token has expired or was turned down, and could not be refreshed (${this.mask(messageOf(error))}). Open the credential and connect again.`,
			);
		}
	}

	private adopt(data: JsonObject): void {
		const token = isObject(data.oauthTokenData) ? data.oauthTokenData : {};
		this.value = textOrNothing(token.access_token) ?? '';
		this.expiresAt = Number(token.n8n_expires_at) || Infinity;
		for (const secret of [
			token.access_token,
			token.refresh_token,
			token.id_token,
			data.clientSecret,
		]) {
			if (typeof secret === 'string') this.secrets.add(secret);
		}
	}
}
