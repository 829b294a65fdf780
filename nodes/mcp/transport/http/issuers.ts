import { type FetchLike, discoverOAuthServerInfo } from '@modelcontextprotocol/client';
import type { NetworkRules } from '../../settings';
import { readExcerpt } from './httpBody';
import { HttpClient } from './httpClient';

const DISCOVERY_MS = 10_000;

/** The names of the sign-in services that a server announces. It is empty where none can be read. */
export async function discoverIssuers(serverUrl: string, network: NetworkRules): Promise<string[]> {
	const { origin, pathname } = new URL(serverUrl);
	const client = new HttpClient({ kind: 'http', url: origin, headers: {} }, { network });
	const signal = AbortSignal.timeout(DISCOVERY_MS);
	const headers = { accept: 'application/json' };
	// A page that cannot be had counts as missing, so that what the others said is not lost.
	const fetchFn: FetchLike = async (url) => {
		const request = { url: new URL(url), method: 'GET', headers, signal };
		const reply = await client.send(request).catch(() => undefined);
		const text = reply && (await readExcerpt(reply.body));
		return new Response(text, { status: reply?.statusCode === 200 ? 200 : 404 });
	};
	try {
		const { resourceMetadata, authorizationServerMetadata } = await discoverOAuthServerInfo(
			origin + pathname,
			// Many servers pass on the metadata of the service behind them, and n8n accepts that.
			{ fetchFn, skipIssuerMetadataValidation: true },
		);
		const issuer = authorizationServerMetadata?.issuer;
		return issuer ? [issuer] : (resourceMetadata?.authorization_servers ?? []);
	} catch {
		return [];
	} finally {
		await client.close();
	}
}
