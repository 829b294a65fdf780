// n8n does the discovery, the registration and the authorization, and a node has no say in them.
// Each entry names every check that fails, so the scenario's other checks must still pass.

const NO_ISS_CHECK = 'n8n does not check the iss of the authorization response';

const IN_ANY_REVISION = {
	'auth/metadata-var3': {
		reason: 'n8n looks for resource metadata only at the well-known paths',
		registers: false,
		checks: [
			'authorization-server-metadata',
			'client-registration',
			'authorization-request',
			'token-request',
			'resource-parameter-in-authorization',
			'resource-parameter-in-token',
		],
	},
	'auth/pre-registration': {
		reason: 'n8n does not discover the endpoints for a client ID entered by hand',
		registers: false,
		checks: ['pre-registration-auth'],
	},
	'auth/basic-cimd': {
		reason: 'n8n has no client ID metadata document',
		checks: ['cimd-client-id-used'],
	},
	'auth/scope-from-www-authenticate': {
		reason: "n8n takes scopes from metadata, not from the server's challenge",
		checks: ['scope-from-www-authenticate'],
	},
	'auth/scope-step-up': {
		reason: 'n8n authorizes only when a person presses Connect',
		checks: ['scope-step-up-initial', 'scope-step-up-escalation'],
		modernChecks: ['sep-2350-scope-union-on-reauth'],
	},
	'auth/authorization-server-migration': {
		reason: 'n8n registers only when a person presses Connect',
		checks: ['sep-2352-reregister-on-as-change'],
	},
	'auth/resource-mismatch': {
		reason: 'n8n authorizes for whatever resource is announced (the nodes then withhold the token)',
		checks: ['resource-mismatch-rejected'],
	},
	'auth/metadata-issuer-mismatch': {
		reason: "n8n does not check the issuer in the authorization server's metadata",
		checks: ['sep-2468-client-validate-metadata-issuer'],
	},
	'auth/iss-supported-missing': {
		reason: NO_ISS_CHECK,
		checks: ['sep-2468-client-reject-missing-iss'],
	},
	'auth/iss-wrong-issuer': {
		reason: NO_ISS_CHECK,
		checks: ['sep-2468-client-compare-iss-supported'],
	},
	'auth/iss-unexpected': {
		reason: NO_ISS_CHECK,
		checks: ['sep-2468-client-compare-iss-unadvertised'],
	},
	'auth/iss-normalized': { reason: NO_ISS_CHECK, checks: ['sep-2468-client-no-normalization'] },
};

/** The `{ reason, checks }` of a scenario that cannot pass, or undefined. */
function expectedFailure(scenario, revision, { hasHook }) {
	if (!scenario.startsWith('auth/')) return undefined;
	const {
		reason,
		checks = [],
		modernChecks = [],
		registers = true,
	} = IN_ANY_REVISION[scenario] ?? {};
	if (revision !== '2026-07-28' || !registers) return reason && { reason, checks };
	if (hasHook) return reason && { reason, checks: [...checks, ...modernChecks] };
	return {
		reason: [reason, 'n8n registers without an application_type'].filter(Boolean).join('; '),
		checks: [...checks, ...modernChecks, 'sep-837-application-type-present'],
	};
}

module.exports = { expectedFailure };
