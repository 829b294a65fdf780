import type { LookupFunction } from 'node:net';
import { isDomainAllowed } from 'n8n-workflow';
import type { NetworkRules } from '../../mcp';
import { asText } from '../../settings';
import { Fault, type JsonObject } from '../../util';
import type { EgressFilter } from '../hostModules';

function blockedFault(host: string): Fault {
	return new Fault(
		'not-allowed',
		`n8n's SSRF protection does not allow requests to ${host}. Ask the admin of this n8n to add it to N8N_SSRF_ALLOWED_HOSTNAMES or N8N_SSRF_ALLOWED_IP_RANGES.`,
	);
}

function assertDomainAllowed(url: URL, data: JsonObject): void {
	if (data.allowedHttpRequestDomains !== 'domains') return;
	const allowedDomains = asText(data.allowedDomains).trim();
	if (allowedDomains !== '' && isDomainAllowed({ url: url.href, allowedDomains })) return;
	throw new Fault(
		'not-allowed',
		`The domain ${url.hostname} is not among the credential's Allowed Domains (${allowedDomains || 'none listed'}). Add it there, or correct the URL.`,
	);
}

async function assertEgressAllowed(url: URL, filter?: EgressFilter): Promise<void> {
	if (!filter && /^(true|1)$/i.test(process.env.N8N_SSRF_PROTECTION_ENABLED ?? '')) {
		throw new Fault(
			'not-allowed',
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
