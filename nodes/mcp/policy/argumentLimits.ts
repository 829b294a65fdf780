// The credential's limits on the values that a tool may be sent: One Of, At Most, At Least, Matches.
import { invalid } from '../../settings';
import {
	Fault,
	type JsonObject,
	LongNumber,
	isObject,
	messageOf,
	parseJson,
	parseJsonKeepingDigits,
	shorten,
} from '../../util';
import {
	type ArgumentRule,
	type RuledTool,
	type Step,
	isMisshapen,
	lookalikesIn,
	nameOf,
	pathsIn,
	readRules,
} from './argumentRule';

/** Matching takes up to the text's length times the pattern's size: this is about half a second. */
const MAX_MATCH_STEPS = 10_000_000;
const MAX_PATTERN_LENGTH = 10_000;
const QUOTED_LIMIT = 2000;

type Plain = string | number | boolean | LongNumber;

/** `demand` completes "must be …". A `problem` says what is wrong with the limit as it was typed. */
type LimitTest = { demand: string; passes(values: Plain[]): boolean } | { problem: string };

const DECIMAL = /^([+-]?)(\d{0,400})(?:\.(\d{0,400}))?(?:e([+-]?\d{1,3}))?$/i;

/** `digits` times ten to the `exponent`. Ids and amounts can be longer than a double holds. */
type Decimal = [digits: bigint, exponent: number];

/** Without trailing zeros, so that all spellings of one number give the same pair. */
function parseDecimal(text: string): Decimal | undefined {
	const [, sign, whole = '', fraction = '', exponent = '0'] = DECIMAL.exec(text) ?? [];
	if (whole + fraction === '') return undefined;
	const digits = (whole + fraction).replace(/0+$/, '');
	if (digits === '') return [0n, 0];
	return [BigInt(sign + digits), Number(exponent) + whole.length - digits.length];
}

/** -1 where `a` is less, 1 where it is more. */
function compareDecimals(a: Decimal, b: Decimal): number {
	const least = Math.min(a[1], b[1]);
	const scaled = ([digits, exponent]: Decimal): bigint => digits * 10n ** BigInt(exponent - least);
	return Math.sign(Number(scaled(a) - scaled(b)));
}

function choicesIn(value: unknown): string[] {
	const text = String(value).trim();
	const list = Array.isArray(value) ? value : text.startsWith('[') && parseJsonKeepingDigits(text);
	if (Array.isArray(list))
		return list.filter((one) => one !== null && one !== undefined).map(String);
	return [...text.matchAll(/\s*(?:"([^"\r\n]*)"\s*(?=[,\r\n]|$)|([^,\r\n]+))/g)]
		.map(([, quoted, bare]) => quoted ?? (bare.trim() || undefined))
		.filter((choice) => choice !== undefined);
}

function oneOf(value: unknown): LimitTest {
	const choices = new Set(choicesIn(value));
	if (choices.size === 0) return { problem: 'lists no value' };
	const keyOf = (text: string): string | undefined => parseDecimal(text)?.join('e');
	const numbers = new Set([...choices].flatMap((choice) => keyOf(choice) ?? []));
	const isListed = (one: Plain): boolean =>
		typeof one === 'number' || one instanceof LongNumber
			? numbers.has(keyOf(String(one)) ?? '')
			: choices.has(String(one));
	const listed = [...choices].map((choice) => JSON.stringify(choice)).join(', ');
	return {
		demand: `one of: ${shorten(listed, QUOTED_LIMIT)}`,
		passes: (values) => values.every(isListed),
	};
}

function bound(value: unknown, words: string, refusedSide: 1 | -1): LimitTest {
	const text = String(value).trim();
	const limit = parseDecimal(text);
	if (!limit) return { problem: 'needs a number such as 1000 or 2.5, with no unit and no comma' };
	return {
		demand: `a number that is ${words} ${text}`,
		passes: (values) =>
			values.every((one) => {
				const number = parseDecimal(String(one));
				return number !== undefined && compareDecimals(number, limit) !== refusedSide;
			}),
	};
}

async function matches(value: unknown): Promise<LimitTest> {
	const source = String(value).trim();
	if (source.length > MAX_PATTERN_LENGTH)
		return { problem: `has a pattern of more than ${MAX_PATTERN_LENGTH} characters` };
	// JavaScript's own engine can take for ever on a value that a model chose.
	const { RE2JS } = await import('re2js');
	try {
		const pattern = RE2JS.compile(source);
		const longest = Math.floor(MAX_MATCH_STEPS / pattern.programSize());
		return {
			demand: `text of up to ${longest} characters that matches, as a whole, the regular expression ${shorten(source, QUOTED_LIMIT)}`,
			passes(values) {
				const texts = values.map(String);
				const length = texts.reduce((sum, text) => sum + text.length + 1, -1);
				return length <= longest && texts.every((text) => pattern.testExact(text));
			},
		};
	} catch (error) {
		return {
			problem: `has a pattern that cannot be read (${shorten(messageOf(error), 200)}). Look-ahead, look-behind and back-references are not supported`,
		};
	}
}

async function readLimit({ rule = 'oneOf', value }: ArgumentRule): Promise<LimitTest> {
	if (String(value ?? '').trim() === '') return { problem: 'has no value' };
	if (rule === 'oneOf') return oneOf(value);
	if (rule === 'atMost') return bound(value, 'at most', 1);
	if (rule === 'atLeast') return bound(value, 'at least', -1);
	if (rule === 'matches') return await matches(value);
	return { problem: 'has no rule that is known. Choose one from the list' };
}

export interface ArgumentLimit extends ArgumentRule {
	test(): Promise<LimitTest>;
}

export function parseArgumentLimits(list: unknown, serverNames: string[]): ArgumentLimit[] {
	return readRules(list, serverNames).map((rule) => {
		let test: Promise<LimitTest> | undefined;
		return { ...rule, test: async () => await (test ??= readLimit(rule)) };
	});
}

/** In place of a value that the server might read differently than the limit does. */
const UNCHECKABLE = Symbol('uncheckable');

/** Each value at the path, with undefined where the path ends early or in an empty list. */
function valuesAt(holder: unknown, steps: Step[]): unknown[] {
	if (steps.length > 0 && isMisshapen(holder, steps[0])) return [UNCHECKABLE];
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
	const isNumber = Number.isFinite(value) || value instanceof LongNumber;
	return isNumber || typeof value === 'string' || typeof value === 'boolean';
}

function unreadable(name: string, problem: string): string {
	return `Argument Limits: the entry for "${shorten(name, 200)}" ${problem}.`;
}

export async function checkLimit(
	args: JsonObject,
	tool: RuledTool,
	limit: ArgumentLimit,
): Promise<void> {
	for (const [at, { steps, isTaken }] of pathsIn(tool, limit).entries()) {
		// Where the tool takes the parameter it must be there, as the default may lie outside the limit.
		const isRequired = isTaken && at === 0;
		const values = valuesAt(args, steps).filter((value) => isRequired || value !== undefined);
		if (values.length === 0) continue;
		const test = await limit.test();
		if ('problem' in test) {
			const problem = unreadable(limit.name, test.problem);
			throw invalid(`Nothing was run. ${problem} Correct it in the credential.`);
		}
		if (values.every(isPlain) && test.passes(values)) continue;

		let how = '';
		if (values.includes(undefined)) how = 'must be given, and ';
		if (values.includes(UNCHECKABLE))
			how = 'must be given once, under exactly that name and as the schema describes it, and ';
		throw new Fault(
			'not-allowed',
			`The tool "${shorten(tool.names.offered, 200)}" was not run, because of the credential's Argument Limits: "${shorten(nameOf(steps), 200)}" ${how}must be ${test.demand}${values.length > 1 ? ' (this holds for each entry)' : ''}`,
		);
	}
}

/** A call is refused for these too, but the credential's test can tell before. */
export async function unreadableLimits(limits: ArgumentLimit[]): Promise<string[]> {
	// An expression that reads an item gives nothing in the editor.
	const resolved = limits.filter(({ value }) => value !== undefined && value !== null);
	const problems = resolved.map(async (limit) => {
		const test = await limit.test();
		return 'problem' in test ? [unreadable(limit.name, test.problem)] : [];
	});
	return (await Promise.all(problems)).flat();
}
