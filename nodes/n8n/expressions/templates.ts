// n8n hands over a field's typed text and the values of its expressions as one text. Marks around
// each expression show afterwards which part is which.
import { randomBytes } from 'node:crypto';
import { Fault, valueAt } from '../../util';
import { NO_EVALUATOR, refusal } from '../host';
import { type Expression, isTemplate, mapParts } from './expressionText';
import { ruleAt } from './fieldRules';

/** The same for the whole process, as n8n keeps each expression that it has compiled. */
const MARK = `~${randomBytes(12).toString('hex')}~`;

function withValueAt(root: unknown, [key, ...deeper]: string[], value: unknown): unknown {
	if (key === undefined) return value;
	const copy = Array.isArray(root) ? [...root] : Object.assign({}, root);
	return Object.assign(copy, { [key]: withValueAt(valueAt(root, key), deeper, value) });
}

export interface MarkedFields {
	marked: unknown;
	/** Takes what `marked` was evaluated to, and gives the fields with each value kept as one. */
	unmark(evaluated: unknown): unknown;
}

export function markTemplates(
	entered: unknown,
	prefix: string[],
	expressions: Expression[],
): MarkedFields {
	const templates = expressions.filter(
		({ path, text }) => ruleAt([...prefix, ...path]).join && isTemplate(text),
	);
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
		({ path, text }) =>
			ruleAt([...prefix, ...path]).isLimit && !isTemplate(text) && /^=\s|\s$/.test(text),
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

export function gaveNothing(label: string): Fault {
	return new Fault(
		'invalid-settings',
		`Nothing was run, because the expression in ${label} found no value. Check the name of the field that it reads. If it may be missing, end the expression with ?? "".`,
	);
}
