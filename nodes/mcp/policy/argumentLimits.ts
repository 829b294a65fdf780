// The credential's limits on the values that a tool may be sent.
import { Fault, type JsonObject, LongNumber, isObject, parseJson, shorten } from '../../util';
import { type ArgumentRule, type RuledTool, pathIn, readRules } from './argumentRule';
import { type Plain, type ReadLimit, readLimit } from './limitTests';
import { type Step, lookalikesIn } from './parameterPath';

export interface ArgumentLimit extends ArgumentRule {
	/** Whether an expression gave nothing for it, as one that reads an item does in the editor. */
	isUnresolved: boolean;
	test(): Promise<ReadLimit>;
}

export function parseArgumentLimits(list: unknown, serverNames: string[]): ArgumentLimit[] {
	return readRules(list, serverNames).map(([rule, { rule: kind = 'oneOf', value }]) => {
		let test: Promise<ReadLimit> | undefined;
		return {
			...rule,
			isUnresolved: value === undefined || value === null,
			test: async () => await (test ??= readLimit(kind, value)),
		};
	});
}

/** In place of a value that the server might read differently than the limit does. */
const UNCHECKABLE = Symbol('uncheckable');

/** Each value at the path, with undefined where the path ends early or in an empty list. */
function valuesAt(holder: unknown, steps: Step[]): unknown[] {
	if (Array.isArray(holder))
		return holder.length === 0 ? [undefined] : holder.flatMap((entry) => valuesAt(entry, steps));
	if (steps.length === 0) return [holder instanceof Date ? holder.toJSON() : holder];
	// A server may decode text that stands in place of an object.
	if (typeof holder === 'string')
		return [typeof parseJson(holder) === 'object' ? UNCHECKABLE : undefined];
	if (!isObject(holder)) return [undefined];
	if (lookalikesIn(holder, steps).length > 0) return [UNCHECKABLE];
	const [{ key }, ...deeper] = steps;
	return valuesAt(Object.hasOwn(holder, key) ? holder[key] : undefined, deeper);
}

function isPlain(value: unknown): value is Plain {
	return (
		['string', 'boolean'].includes(typeof value) ||
		Number.isFinite(value) ||
		value instanceof LongNumber
	);
}

function unreadable(name: string, problem: string): string {
	return `Argument Limits: the entry for "${shorten(name, 200)}" ${problem}.`;
}

async function checkLimit(args: JsonObject, tool: RuledTool, limit: ArgumentLimit): Promise<void> {
	const path = pathIn(tool, limit);
	if (!path) return;
	const refuse = (problem: string): Fault =>
		new Fault('invalid-settings', `Nothing was run. ${problem} Correct it in the credential.`);
	if (limit.name === '') throw refuse('Argument Limits: an entry names no parameter.');

	// Where the tool declares the parameter it must be there, as the default may lie outside the limit.
	const values = valuesAt(args, path.steps).filter(
		(value) => path.isDeclared || value !== undefined,
	);
	if (values.length === 0) return;
	const test = await limit.test();
	if ('problem' in test) throw refuse(unreadable(limit.name, test.problem));
	if (values.every(isPlain) && test.passes(values)) return;

	let how = '';
	if (values.includes(undefined)) how = 'must be given, and ';
	if (values.includes(UNCHECKABLE)) how = 'must be given once, under exactly that name, and ';
	throw new Fault(
		'not-allowed',
		`The tool "${shorten(tool.names.offered, 200)}" was not run, because of the credential's Argument Limits: "${limit.name}" ${how}must be ${test.demand}${values.length > 1 ? ' (this holds for each entry)' : ''}`,
	);
}

/** `tools` are all that bear the called name, as a server may list several. */
export async function checkArguments(
	args: JsonObject,
	tools: RuledTool[],
	limits: ArgumentLimit[],
): Promise<void> {
	for (const limit of limits) for (const tool of tools) await checkLimit(args, tool, limit);
}

/** A call is refused for these too, but the credential's test can tell before. */
export async function unreadableLimits(limits: ArgumentLimit[]): Promise<string[]> {
	const problems = limits.map(async (limit) => {
		const test = limit.isUnresolved ? undefined : await limit.test();
		return test && 'problem' in test ? [unreadable(limit.name, test.problem)] : [];
	});
	return (await Promise.all(problems)).flat();
}
