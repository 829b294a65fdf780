// A result's data has the digits of a long whole number as text. Passed on, it is a number again.
import { dataOf } from '../data/resultData';
import { toWire } from '../mcp';
import { LongNumber, isObject, valueAt } from '../util';

const BARE_DIGITS = /(?<![.\d])\d{16,}(?![\d"'\\])/g;

function restored(value: unknown, twin: unknown): unknown {
	if (typeof value === 'string')
		return (typeof twin === 'number' && LongNumber.from(value)) || value;
	if (Array.isArray(value)) {
		const twins = [twin].flat();
		return value.map((entry, at) => restored(entry, twins[at]));
	}
	if (!isObject(value)) return value;
	return Object.fromEntries(
		Object.entries(value).map(([key, member]) => [key, restored(member, valueAt(twin, key))]),
	);
}

/** The result's texts are read again with such digits cut short, which shows in any format which were numbers. */
export function withLongNumbers(data: unknown, texts: string[]): unknown {
	const content = texts.map((text) => text.replace(BARE_DIGITS, '1'));
	const isSame = content.every((text, at) => text === texts[at]);
	return isSame ? data : restored(data, dataOf({ content }).value);
}

export function exactJson(value: unknown): string {
	return String(toWire(value));
}
