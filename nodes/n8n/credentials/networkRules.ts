// Where a request may go: the credential's Allowed Domains, n8n's SSRF protection, a node's overrides.
import type { LookupFunction } from 'node:net';
import { isDomainAllowed } from 'n8n-workflow';
import type { NetworkRules } from '../../mcp';
import { type ServerAddress, mergeHeaders, parseHeaders, parseUrl } from '../../settings';
import { Fault, type JsonObject, asText } from '../../util';
import type { EgressFilter } from '../hostModules';

const notAllowed = (message: string): Fault => new Fault('not-allowed', message);

function blockedFault(host: string): Fault {
	return notAllowed(
		`n8n's SSRF protection does not allow requests to ${host}. Ask the admin of this n8n to add it to N8N_SSRF_ALLOWED_HOSTNAMES or N8N_SSRF_ALLOWED_IP_RANGES.`,
	);
}

function assertDomainAllowed(url: URL, data: JsonObject): void {
	if (data.allowedHttpRequestDomains !== 'domains') return;
	const allowedDomains = asText(data.allowedDomains).trim();
	if (allowedDomains !== '' && isDomainAllowed({ url: url.href, allowedDomains })) return;
	throw notAllowed(
		`The domain ${url.hostname} is not among the credential's Allowed Domains (${allowedDomains || 'none listed'}). Add it there, or correct the URL.`,
	);
}

async function assertEgressAllowed(url: URL, filter?: EgressFilter): Promise<void> {
	if (!filter && /^(true|1)$/i.test(process.env.N8N_SSRF_PROTECTION_ENABLED ?? '')) {
		throw notAllowed(
			'SSRF protection is turned on, but this version of n8n does not let a community node apply it, so no request was sent. Update n8n.',
		);
	}
	const verdict = await filter?.validateUrl(url.origin);
	if (verdict && !verdict.ok) throw blockedFault(`${url.hostname} (${verdict.error.message})`);
}

/** The name may resolve differently at each connect, so each address is checked again. */
function guardedLookup(filter: EgressFilter): LookupFunction {
	const lookup = filter.createSecureLookup();
	return (hostname, options, callback) =>
		lookup(hostname, options, (error, address, family) =>
			callback(error && !error.syscall ? blockedFault(hostname) : error, address, family),
		);
}

export function networkRules(data: JsonObject, filter?: EgressFilter): NetworkRules {
	return {
		async assertAllowed(url): Promise<void> {
			assertDomainAllowed(url, data);
			await assertEgressAllowed(url, filter);
		},
		lookup: filter && guardedLookup(filter),
	};
}

/** The node's URI Override and Headers Override, as typed. */
export interface Overrides {
	uri: string;
	headers: string;
}

/** A node may aim elsewhere, but the credential's secrets stay at the credential's origin. */
export function applyOverrides(
	address: ServerAddress,
	overrides: Overrides,
	data: JsonObject,
): { address: ServerAddress; withoutSecrets: boolean } {
	if (address.kind === 'command') return { address, withoutSecrets: false };
	const headers = parseHeaders(overrides.headers, 'Headers Override');
	if (Object.keys(headers).some((name) => name.toLowerCase() === 'host')) {
		throw notAllowed(
			"Headers Override may not set Host, as that could lead the credential's secrets to another site. Set it in the credential.",
		);
	}
	const url = overrides.uri.trim() === '' ? address.url : parseUrl(overrides.uri, 'URI Override');
	if (url !== address.url && data.allowedHttpRequestDomains === 'none') {
		throw notAllowed(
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
