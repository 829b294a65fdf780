// What an expression may do in each field of the nodes and the credentials.

export interface FieldRule {
	/** As on the screen. */
	label: string;
	/** A limit never comes from the model. */
	isLimit?: boolean;
}

const limit = (label: string): FieldRule => ({ label, isLimit: true });

const RULES = new Map<string, FieldRule>(
	Object.entries({
		allowedTools: limit('Allowed Tools'),
		blockedTools: limit('Blocked Tools'),
		pinnedTools: limit('Pinned Tools'),
		argumentLimits: limit('Argument Limits'),
		maxCalls: limit('Max Calls per Execution'),
		allowedHttpRequestDomains: limit('Allowed HTTP Request Domains'),
		allowedDomains: limit('Allowed Domains'),
		include: limit('Tools to Include'),
		includeTools: limit('Selected Tools'),
		excludeTools: limit('Excluded Tools'),
		fixedArguments: limit('Fixed Arguments'),
		'options.sessionKey': limit('Session Key'),
		environments: { label: 'Environment Variables' },
		args: { label: 'Arguments' },
		config: { label: 'Configuration' },
		httpStreamUrl: { label: 'URL' },
		sseUrl: { label: 'URL' },
		uriOverride: { label: 'URI Override' },
	}),
);

function labelOf(name: string): string {
	return name.replace(/(?<=[a-z])(?=[A-Z])/g, ' ').replace(/^./, (first) => first.toUpperCase());
}

export function ruleAt([name, option]: string[]): FieldRule {
	return RULES.get(`${name}.${option}`) ?? RULES.get(name) ?? { label: labelOf(name) };
}
