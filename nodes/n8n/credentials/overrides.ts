import { type ServerAddress, mergeHeaders, parseHeaders, parseUrl } from '../../settings';
import { Fault, type JsonObject } from '../../util';

/** The node's URI Override and Headers Override, as typed. */
export interface Overrides {
	uri: string;
	headers: string;
}

export const NO_OVERRIDES: Overrides = { uri: '', headers: '' };

/** A node may aim elsewhere, but the credential's secrets stay at the credential's origin. */
export function applyOverrides(
	address: ServerAddress,
	overrides: Overrides,
	data: JsonObject,
): { address: ServerAddress; withoutSecrets: boolean } {
	if (address.kind === 'command') return { address, withoutSecrets: false };
	const headers = parseHeaders(overrides.headers, 'Headers Override');
	if (Object.keys(headers).some((name) => name.toLowerCase() === 'host')) {
		throw new Fault(
			'not-allowed',
			"Headers Override may not set Host, as that could lead the credential's secrets to another site. Set it in the credential.",
		);
	}
	const url = overrides.uri.trim() === '' ? address.url : parseUrl(overrides.uri, 'URI Override');
	if (url !== address.url && data.allowedHttpRequestDomains === 'none') {
		throw new Fault(
			'not-allowed',
			'The credential allows only its own URL. Empty URI Override, or change Allowed HTTP Request Domains in the credential.',
		);
	}
	if (new URL(url).origin !== new URL(address.url).origin) {
		return { address: { kind: address.kind, url, headers }, withoutSecrets: true };
	}
	return {
		address: { ...address, url, headers: mergeHeaders(address.headers, headers) },
		withoutSecrets: false,
	};
}
