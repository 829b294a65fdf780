// Arguments that the workflow sets, and that a model neither sees nor changes.
import {
	Fault,
	type JsonObject,
	asText,
	isObject,
	parseJsonKeepingDigits,
	shorten,
	unfence,
} from '../../util';
import {
	type ArgumentRule,
	type ParameterPath,
	type RuledTool,
	type Step,
	isMisshapen,
	lookalikesIn,
	pathsIn,
} from './argumentRule';
import { withoutParameter } from './hideParameter';

/** Each rule with each place that it stands for. `tools` are all that bear one name, as a server may list several. */
function placesOf(tools: RuledTool[], fixed: ArgumentRule[]): Array<ArgumentRule & ParameterPath> {
	return fixed.flatMap((rule) =>
		tools.flatMap((tool) => pathsIn(tool, rule)).map((path) => ({ ...rule, ...path })),
	);
}

/** The tool's schema as a model may see it. */
export function withoutFixed(tool: RuledTool, fixed: ArgumentRule[]): JsonObject {
	return takenPaths(tool, fixed).reduce(withoutParameter, tool.schema);
}

export function takenPaths(tool: RuledTool, fixed: ArgumentRule[]): ParameterPath[] {
	return placesOf([tool], fixed).filter(({ isTaken }) => isTaken);
}

function isEmpty(value: unknown): boolean {
	if (typeof value === 'string') return /^\s*(?:\[\s*\]|\{\s*\}|null)?\s*$/.test(value);
	if (Array.isArray(value)) return value.length === 0 || value.some(isEmpty);
	if (isObject(value)) return JSON.stringify(value) === '{}';
	return value === undefined || value === null || Number.isNaN(value);
}

/** An object given as JSON text. Left as text, repair would decode it later with the model's value in it. */
function decoded(given: unknown): unknown {
	return typeof given === 'string' ? (parseJsonKeepingDigits(unfence(given)) ?? given) : given;
}

/** Whether the model gave the parameter, in any spelling. Given plainly as `except`, it does not count. */
function isGiven(given: unknown, steps: Step[], except?: unknown): boolean {
	if (steps.length === 0) return except === undefined || asText(given) !== asText(except);
	const holder = decoded(given);
	if (Array.isArray(holder)) return holder.some((entry) => isGiven(entry, steps, except));
	if (!isObject(holder)) return false;
	const [{ key }, ...deeper] = steps;
	if (lookalikesIn(holder, steps).length > 0 || isMisshapen(holder, steps[0])) return true;
	return Object.hasOwn(holder, key) && isGiven(holder[key], deeper, except);
}

/** The object with the value at the path, or without anything there where the value is undefined. */
function put(holder: JsonObject, steps: Step[], fixedValue: unknown): JsonObject {
	const [{ key }, ...deeper] = steps;
	const lookalikes = new Set(lookalikesIn(holder, steps));
	const others = Object.entries(holder).filter(([name]) => !lookalikes.has(name));
	const inside = (given: unknown): unknown => {
		const inner = decoded(given) ?? {};
		const isSound = !isMisshapen(inner, deeper[0]);
		if (isSound && isObject(inner)) return put(inner, deeper, fixedValue);
		// An empty list would carry no fixed value, and often means "all".
		if (isSound && Array.isArray(inner) && inner.length > 0) return inner.map(inside);
		throw new Fault(
			'invalid-arguments',
			`Nothing was run. Give "${shorten(key, 200)}" as the tool's schema describes it, and not empty.`,
		);
	};
	const own = Object.hasOwn(holder, key) ? holder[key] : undefined;
	const value = deeper.length === 0 ? fixedValue : inside(own);
	const entries: Array<[string, unknown]> = [...others, [key, value]];
	return Object.fromEntries(
		value === undefined ? entries.filter(([name]) => name !== key) : entries,
	);
}

export function fixArguments(
	args: JsonObject,
	tools: RuledTool[],
	fixed: ArgumentRule[],
): JsonObject {
	let result = args;
	for (const { name, value, steps, isTaken } of placesOf(tools, fixed)) {
		// A tool that does not take the parameter gets the fixed value only in place of the model's.
		if (!isTaken && !isGiven(args, steps)) continue;
		if (isEmpty(value)) {
			throw new Fault(
				'not-allowed',
				`Nothing was run, because the value for "${shorten(name, 200)}" in Fixed Arguments is empty. The workflow must supply it: check the entry's Value, and the item that the agent was given.`,
			);
		}
		result = put(result, steps, value);
	}
	return result;
}

/** A reviewer is shown the model's arguments, so none of them may be replaced afterwards. */
export function assertNoneReplaced(
	args: JsonObject,
	tools: RuledTool[],
	fixed: ArgumentRule[],
): void {
	const replaced = placesOf(tools, fixed).find(({ steps, value }) => isGiven(args, steps, value));
	if (!replaced) return;
	throw new Fault(
		'not-allowed',
		`Nothing was run, because the reviewer was shown a value for "${shorten(replaced.name, 200)}", which the workflow sets in Fixed Arguments. Make the call again without it.`,
	);
}

/** The arguments without the fixed ones, to be checked against the schema of `withoutFixed`. */
export function unfixArguments(
	sent: JsonObject,
	tools: RuledTool[],
	fixed: ArgumentRule[],
): JsonObject {
	return placesOf(tools, fixed)
		.filter(({ steps, isTaken }) => isTaken || isGiven(sent, steps))
		.reduce((rest, { steps }) => put(rest, steps, undefined), sent);
}
