// The four rules of Argument Limits, each read from what was typed.
import { LongNumber, messageOf, parseJsonKeepingDigits, shorten } from '../../util';

/** Matching takes up to the text's length times the pattern's size: this is about half a second. */
const MAX_MATCH_STEPS = 10_000_000;
const MAX_PATTERN_LENGTH = 10_000;
const QUOTED_LIMIT = 2000;

export type Plain = string | number | boolean | LongNumber;

export interface LimitTest {
	/** Completes "must be …". */
	demand: string;
	passes(values: Plain[]): boolean;
}

/** A test, or what is wrong with the typed value. */
export type ReadLimit = LimitTest | { problem: string };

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

function oneOf(value: unknown): ReadLimit {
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

function bound(value: unknown, words: string, refusedSide: 1 | -1): ReadLimit {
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

async function matches(value: unknown): Promise<ReadLimit> {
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

export async function readLimit(rule: unknown, value: unknown): Promise<ReadLimit> {
	if (String(value ?? '').trim() === '') return { problem: 'has no value' };
	switch (rule) {
		case 'oneOf':
			return oneOf(value);
		case 'atMost':
			return bound(value, 'at most', 1);
		case 'atLeast':
			return bound(value, 'at least', -1);
		case 'matches':
			return await matches(value);
		default:
			return { problem: 'has no rule that is known. Choose one from the list' };
	}
}
