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
	/** Under the MCP Server Trigger, a request may give this limit: it only tells callers apart. */
	isCallersOwn?: boolean;
	/** Under an agent, what the workflow fills in here is fixed, and may say whose data a call is for. */
	holdsArguments?: boolean;
	/** One expression for the whole field gives any number of entries. */
	isList?: boolean;
	/** For a field that is split later: joins its typed text and its values, each value staying one. */
	join?: (template: Template) => string;
}

const limit = (label: string): FieldRule => ({ label, isLimit: true });
const names = (label: string): FieldRule => ({ ...limit(label), join: ONE_VALUE.names });
const list = (label: string, join: FieldRule['join']): FieldRule => ({ label, join, isList: true });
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
		'options.sessionKey': {
			...limit('Session Key'),
			isCallersOwn: true,
			join: unlessMissing(ONE_VALUE.value),
		},
		'options.answers': { label: 'Answers', join: ONE_VALUE.json },
		command: list('Command', ONE_VALUE.command),
		args: list('Arguments', ONE_VALUE.arguments),
		environments: list('Environment Variables', ONE_VALUE.variables),
		environmentChanges: list('Environment Variables', ONE_VALUE.variables),
		variables: list('Variables', ONE_VALUE.variables),
		variableChanges: list('Variables', ONE_VALUE.variables),
		headers: list('Headers', ONE_VALUE.headerList),
		headerChanges: list('Headers', ONE_VALUE.headerList),
		headersOverride: list('Headers Override', ONE_VALUE.headers),
		config: list('Configuration', ONE_VALUE.configuration),
		toolParameters: { label: 'Tool Parameters', join: ONE_VALUE.json, holdsArguments: true },
		toolForm: { label: 'Tool Parameters', holdsArguments: true },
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

function joinOfEntryValue(field: string, entry: unknown): (template: Template) => string {
	const rule = field === 'argumentLimits' ? String(valueAt(entry, 'rule') ?? 'oneOf') : '';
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
