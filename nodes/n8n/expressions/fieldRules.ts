// What an expression may do in each field of the nodes and the credentials.
import { ONE_VALUE, type Template } from '../../settings';
import { valueAt } from '../../util';

export interface FieldRule {
	/** As on the screen. */
	label: string;
	/** A limit never comes from the model. */
	isLimit?: boolean;
	/** Left empty it limits nothing, so an expression that finds no value must not pass for that. */
	isOffWhenEmpty?: boolean;
	/** For a field that is split later: joins its typed text and its values, each value staying one. */
	join?: (template: Template) => string;
}

const limit = (label: string): FieldRule => ({ label, isLimit: true });
const names = (label: string): FieldRule => ({ ...limit(label), join: ONE_VALUE.names });
const optional = (rule: FieldRule): FieldRule => ({ ...rule, isOffWhenEmpty: true });

const RULES = new Map<string, FieldRule>(
	Object.entries({
		allowedTools: optional(names('Allowed Tools')),
		blockedTools: optional(names('Blocked Tools')),
		pinnedTools: optional(limit('Pinned Tools')),
		argumentLimits: names('Argument Limits'),
		maxCalls: optional(limit('Max Calls per Execution')),
		allowedHttpRequestDomains: optional(limit('Allowed HTTP Request Domains')),
		allowedDomains: names('Allowed Domains'),
		include: limit('Tools to Include'),
		includeTools: names('Selected Tools'),
		excludeTools: optional(names('Excluded Tools')),
		fixedArguments: names('Fixed Arguments'),
		toolNotes: optional(limit('Tool Notes')),
		'options.sessionKey': { ...limit('Session Key'), join: unlessMissing(ONE_VALUE.value) },
		'options.answers': { label: 'Answers', join: ONE_VALUE.json },
		command: { label: 'Command', join: ONE_VALUE.command },
		args: { label: 'Arguments', join: ONE_VALUE.arguments },
		environments: { label: 'Environment Variables', join: ONE_VALUE.variables },
		environmentChanges: { label: 'Environment Variables', join: ONE_VALUE.variables },
		variables: { label: 'Variables', join: ONE_VALUE.variables },
		variableChanges: { label: 'Variables', join: ONE_VALUE.variables },
		headers: { label: 'Headers', join: ONE_VALUE.headerList },
		headerChanges: { label: 'Headers', join: ONE_VALUE.headerList },
		headersOverride: { label: 'Headers Override', join: ONE_VALUE.headers },
		config: { label: 'Configuration', join: ONE_VALUE.configuration },
		toolParameters: { label: 'Tool Parameters', join: ONE_VALUE.json },
		promptArguments: { label: 'Prompt Arguments', join: ONE_VALUE.json },
		httpStreamUrl: { label: 'URL', join: ONE_VALUE.url },
		sseUrl: { label: 'URL', join: ONE_VALUE.url },
		messagesPostEndpoint: { label: 'Messages URL', join: ONE_VALUE.url },
		serverUrl: { label: 'Server URL', join: ONE_VALUE.url },
		uriOverride: { label: 'URI Override', join: ONE_VALUE.url },
	}),
);

const LIMIT_VALUES = new Map([
	['oneOf', ONE_VALUE.choices],
	['matches', ONE_VALUE.pattern],
]);

/** `C-{{ $json.id }}` without an id is empty as a whole, which refuses the call. */
function unlessMissing(join: (template: Template) => string): (template: Template) => string {
	return (template) => (template.values.some((value) => value.trim() === '') ? '' : join(template));
}

function joinOfEntryValue(list: string, entry: unknown): (template: Template) => string {
	const rule = list === 'argumentLimits' ? String(valueAt(entry, 'rule') ?? 'oneOf') : '';
	return unlessMissing(LIMIT_VALUES.get(rule) ?? ONE_VALUE.value);
}

function labelOf(name: string): string {
	return name.replace(/(?<=[a-z])(?=[A-Z])/g, ' ').replace(/^./, (first) => first.toUpperCase());
}

/** `holder` is the object that the field stands in. */
export function ruleAt(path: string[], holder?: unknown): FieldRule {
	const [name, option] = path;
	const rule = RULES.get(`${name}.${option}`) ?? RULES.get(name) ?? { label: labelOf(name) };
	const isEntryValue = rule.isLimit && option === 'values' && path.at(-1) === 'value';
	return isEntryValue ? { ...rule, join: joinOfEntryValue(name, holder) } : rule;
}
