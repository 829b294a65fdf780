import { randomBytes } from 'node:crypto';
import { invalid } from '../../settings';
import { Fault, asText, canonicalJson, isObject, objectsIn, valueAt } from '../../util';
import type { AgentInput } from '../agentItems';
import { type Capability, NO_EVALUATOR, ifPresent, need, refusal } from '../host';
import type { Evaluate } from '../workarounds/itemEvaluator';
import {
	type Expression,
	dependsOnItem,
	expressionsIn,
	isTemplate,
	mapParts,
	partsOf,
	readsData,
	readsModel,
} from './expressionText';
import { type FieldRule, ruleAt } from './fieldRules';

/** The items that a call may belong to. */
export interface Candidates {
	nodeName: string;
	/** Empty where no item can be trusted. */
	indexes: number[];
	/** Absent for a step. */
	agent?: Capability<AgentInput>;
	/** The expressions already found to be the same for all of them. */
	agreed?: Set<string>;
	/** Under the MCP Server Trigger, all data is the caller's request. */
	isRequest?: boolean;
}

/** An expression, with the rule of the field that it stands in. */
type Ruled = Expression & FieldRule;

/** The same for the whole process, as n8n keeps each expression that it has compiled. */
const MARK = `~${randomBytes(12).toString('hex')}~`;

function withValueAt(root: unknown, [key, ...deeper]: string[], value: unknown): unknown {
	if (key === undefined) return value;
	const copy = Array.isArray(root) ? [...root] : Object.assign({}, root);
	return Object.assign(copy, { [key]: withValueAt(valueAt(root, key), deeper, value) });
}

/**
 * n8n hands over a field's typed text and the values of its expressions as one text. Marks around
 * each expression show which part is which, so that `unmark` can keep each value one value.
 */
function markTemplates(
	entered: unknown,
	prefix: string[],
	expressions: Ruled[],
): { marked: unknown; unmark(evaluated: unknown): unknown } {
	const templates = expressions.filter(({ join, text }) => join && isTemplate(text));
	const markedText = (text: string): string => mapParts(text, (part) => MARK + part + MARK);
	const join = (evaluated: unknown, { path, text }: Expression): unknown => {
		const rule = ruleAt([...prefix, ...path], valueAt(evaluated, ...path.slice(0, -1)));
		const filled = valueAt(evaluated, ...path);
		if (filled === undefined) throw gaveNothing(rule.label);
		const pieces = String(filled).split(MARK);
		if (pieces.length !== markedText(text).split(MARK).length)
			throw refusal(`the expression in ${rule.label}`, NO_EVALUATOR);
		const typed = pieces.filter((_, at) => at % 2 === 0);
		const values = pieces.filter((_, at) => at % 2 === 1);
		return withValueAt(evaluated, path, rule.join?.({ field: rule.label, typed, values }));
	};
	// A space beside a limit's one expression would turn a missing value into blank text.
	const padded = expressions.filter(
		({ isLimit, text }) => isLimit && !isTemplate(text) && /^=\s|\s$/.test(text),
	);
	const changes = [
		...templates.map(({ path, text }) => ({ path, text: markedText(text) })),
		...padded.map(({ path, text }) => ({ path, text: `=${text.slice(1).trim()}` })),
	];
	return {
		marked: changes.reduce((all, { path, text }) => withValueAt(all, path, text), entered),
		unmark: (evaluated) => templates.reduce(join, evaluated),
	};
}

function gaveNothing(label: string): Fault {
	return invalid(
		`Nothing was run, because the expression in ${label} found no value. Check the name of the field that it reads. If it may be missing, end the expression with ?? "".`,
	);
}

function refuseModelInLimits(expressions: Ruled[]): void {
	for (const { text, label, isLimit } of expressions) {
		if (!isLimit || !readsModel(text)) continue;
		throw invalid(
			`Nothing was run, because ${label} is left to the model ($fromAI), and a limit never comes from the model. Remove that from ${label}, and choose the value yourself.`,
		);
	}
}

function refuseCallerInLimits(expressions: Ruled[]): void {
	for (const { text, label, isLimit, isCallersOwn, isList } of expressions) {
		if (!readsData(text)) continue;
		if (isLimit ? isCallersOwn : !isList || isTemplate(text)) continue;
		const harm = isLimit
			? 'set the limit. Enter the value yourself.'
			: 'add entries. Type each entry, and use an expression only for its value.';
		throw invalid(
			`Nothing was run, because ${label} is filled from the request to the MCP Server Trigger, so the caller could ${harm}`,
		);
	}
}

/** As the result or a fallback, and not as in `.replace("-", "")` or `!== null`. */
const spelled = (value: string): RegExp => new RegExp(`(?:^\\{\\{|[?:|])\\s*(?:${value})`);
const SPELLS = {
	undefined: spelled('undefined\\b'),
	null: spelled('null\\b'),
	blank: spelled('\'\'|""|``'),
};

function holdsUndefined(value: unknown): boolean {
	const isPlain = Array.isArray(value) || (isObject(value) && !('toJSON' in value));
	return value === undefined || (isPlain && Object.values(value).some(holdsUndefined));
}

/** Whether a `{{ }}` part found no value, as opposed to giving an empty one that it spells itself. */
function foundNothing(part: string, value: unknown): boolean {
	if (readsModel(part) && !(isObject(value) && readsData(part))) return false;
	if (holdsUndefined(value)) return !SPELLS.undefined.test(part);
	return asText(value).trim() === '' && !(value === null ? SPELLS.null : SPELLS.blank).test(part);
}

/** Without the customer that it was meant to get, a tool may give a model every customer's rows. */
function refuseEmptyArguments(
	entered: unknown,
	expressions: Ruled[],
	evaluate: (text: string) => unknown,
): void {
	const removed = objectsIn(valueAt(entered, 'schema')).filter((field) => field.removed === true);
	for (const { holdsArguments, path, text } of expressions) {
		const inForm = path[1];
		if (!holdsArguments || removed.some(({ id }) => id === inForm)) continue;
		if (!partsOf(text).some((part) => foundNothing(part, evaluate(`=${part}`)))) continue;
		// The model reads this, and an expression's text is not for it.
		throw invalid(
			`Nothing was run, because an expression in Tool Parameters${inForm ? ` ("${inForm}")` : ''} found no value. The workflow must supply it: check the item that the agent was given. If it may be missing, put ?? "" after it in the node.`,
		);
	}
}

export function itemsDiffer(what: string, count: number): Fault {
	return new Fault(
		'not-allowed',
		`Nothing was run, because ${what} differs between the ${count} items that the agent was given, and n8n does not say which item this call is for. Put a Loop Over Items node with Batch Size 1 before the agent, so that it gets one item at a time.`,
	);
}

/**
 * The value of a parameter (named by `prefix`) or of a credential's fields for a call. Where the call
 * may belong to several items, all must give the same.
 */
export function resolveFields(
	entered: unknown,
	prefix: string[],
	evaluate: Evaluate,
	{ nodeName, indexes, agent: agentInput, agreed = new Set(), isRequest }: Candidates,
): unknown {
	const withRule = (one: Expression): Ruled => ({ ...one, ...ruleAt([...prefix, ...one.path]) });
	const expressions = expressionsIn(entered).map(withRule);
	refuseModelInLimits(expressions);
	if (isRequest) refuseCallerInLimits(expressions);
	const byItem = expressions.filter(({ text }) => dependsOnItem(text));
	for (const { label } of byItem) need(agentInput, `the expression in ${label}`);
	const agent = ifPresent(agentInput);

	const [index = 0, ...others] = indexes;
	const { marked, unmark } = markTemplates(entered, prefix, expressions);
	const value = evaluate(marked, index, agent);
	if (agent && others.length > 0) {
		const keyOf = ({ path, text }: Expression): string =>
			JSON.stringify([agent.name, agent.run, nodeName, prefix, path, text]);
		const open = byItem.filter((expression) => !agreed.has(keyOf(expression)));
		for (const other of open.length > 0 ? others : []) {
			const theirs = evaluate(marked, other, agent);
			const differing = open.find(
				({ path }) =>
					canonicalJson(valueAt(theirs, ...path)) !== canonicalJson(valueAt(value, ...path)),
			);
			if (differing) throw itemsDiffer(differing.label, indexes.length);
		}
		for (const expression of open) if (!readsModel(expression.text)) agreed.add(keyOf(expression));
	}
	for (const { path, label, isOffWhenEmpty } of expressions)
		if (isOffWhenEmpty && (valueAt(value, ...path) ?? null) === null) throw gaveNothing(label);
	if (agent && !isRequest)
		refuseEmptyArguments(entered, expressions, (text) => evaluate(text, index, agent));
	return unmark(value);
}
