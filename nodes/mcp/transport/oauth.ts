import type { NetworkRules } from '../settings';

/** Once a credential has a token, even a dead one, n8n shows this button in place of Connect. */
export const SIGN_IN_AGAIN = 'Open the credential, press Switch account and sign in again.';

/** The HTTP client is loaded on first use. */
export async function announcedIssuers(
	serverUrl: string,
	network: NetworkRules,
): Promise<string[]> {
	return await (await import('./http/issuers')).discoverIssuers(serverUrl, network);
}
