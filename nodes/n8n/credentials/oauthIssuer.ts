import { type NetworkRules, announcedIssuers } from '../../mcp';
import { parseUrl } from '../../settings';
import { Fault, type JsonObject, shorten, valueAt } from '../../util';

const REMEMBER_MS = 300_000;

/** What each credential's server has announced lately. */
const announcements = new Map<string, Promise<string[]>>();

async function issuersFor(id: string, url: string, network: NetworkRules): Promise<string[]> {
	const key = `${id} ${url}`;
	let issuers = announcements.get(key);
	if (!issuers) {
		issuers = announcedIssuers(url, network);
		announcements.set(key, issuers);
		setTimeout(() => announcements.delete(key), REMEMBER_MS).unref();
	}
	return await issuers;
}

function haveSameOrigin(one: string, other: string): boolean {
	return URL.canParse(one) && URL.canParse(other) && new URL(one).origin === new URL(other).origin;
}

/**
 * n8n keeps the `iss` that came back with the sign-in, and never looks at it. It must name the
 * service that the server announces, or the one that the user entered by hand.
 */
export async function assertIssuer(
	id: string,
	data: JsonObject,
	network: NetworkRules,
): Promise<void> {
	const given = valueAt(data, 'oauthTokenData', 'callbackQueryString', 'iss');
	if (given === undefined || data.grantType === 'clientCredentials') return;
	const [iss, authUrl] = [String(given), String(data.authUrl)];
	const isWhereUserSignedIn = haveSameOrigin(iss, authUrl);
	if (isWhereUserSignedIn && data.useDynamicClientRegistration === false) return;
	const url = parseUrl(String(data.serverUrl), 'Server URL');
	const issuers = await issuersFor(id, url, network);
	if (issuers.length > 0 ? issuers.includes(iss) : isWhereUserSignedIn) return;
	// The next try asks again, as the server may have been down or been set up anew.
	announcements.delete(`${id} ${url}`);
	throw new Fault(
		'not-allowed',
		`The sign-in was answered by ${shorten(iss, 200)}, but ${shorten(issuers[0] ?? authUrl, 200)} was expected, so its token was not sent. Open the credential, press Disconnect, then Connect. If this happens again, tell the server's owner.`,
	);
}
