// Messages to JSON and back. A long text, such as a file, bypasses JSON's functions, which would copy it.
import { randomUUID } from 'node:crypto';
import { LongNumber, endOfString, parseJson } from '../../util';

const LONG_TEXT = 1024 * 1024;
const SLICE = 32 * 1024;
const ESCAPE_OR_CONTROL = /[^ -[\]-\uffff]/;
const NOT_PLAIN_ASCII = /[^ !#-[\]-~]/;

function isWrittenApart(value: unknown): value is string | LongNumber {
	return typeof value === 'string' ? value.length >= LONG_TEXT : value instanceof LongNumber;
}

function holdsAnyApart(value: unknown): boolean {
	if (isWrittenApart(value)) return true;
	if (typeof value !== 'object' || value === null) return false;
	// A date writes itself, whatever it holds.
	if ('toJSON' in value && typeof value.toJSON === 'function') return false;
	return Object.values(value).some(holdsAnyApart);
}

/** A character that a slice cuts in two is written as two escapes, which JSON joins again. */
function* piecesOf(frames: string[], values: Array<string | LongNumber>): Generator<string> {
	yield frames[0];
	for (const [index, value] of values.entries()) {
		if (typeof value !== 'string') yield value.digits;
		else if (!NOT_PLAIN_ASCII.test(value)) yield* ['"', value, '"'];
		else {
			yield '"';
			for (let at = 0; at < value.length; at += SLICE)
				yield JSON.stringify(value.slice(at, at + SLICE)).slice(1, -1);
			yield '"';
		}
		yield frames[index + 1];
	}
}

/** The message's JSON, in which each LongNumber stands bare, followed by `end`. */
export function toWire(message: unknown, end = ''): string | Buffer {
	if (!holdsAnyApart(message)) return JSON.stringify(message) + end;
	const marker = randomUUID();
	const values: Array<string | LongNumber> = [];
	const marked = JSON.stringify(message, function (this: object, key: string, value: unknown) {
		const original: unknown = Reflect.get(this, key);
		if (!isWrittenApart(original)) return value;
		values.push(original);
		return marker;
	});
	const frames = (marked + end).split(`"${marker}"`);
	let size = 0;
	for (const piece of piecesOf(frames, values)) size += Buffer.byteLength(piece);
	const bytes = Buffer.alloc(size);
	let at = 0;
	for (const piece of piecesOf(frames, values)) at += bytes.write(piece, at);
	return bytes;
}

/** Like `parseJson`. A long text without escapes is a slice of the JSON, and takes no more memory. */
export function fromWire(json: string): unknown {
	if (json.length < LONG_TEXT) return parseJson(json);
	const texts = new Map<unknown, string>();
	let frame = '';
	let copied = 0;
	for (let end = -1, start; (start = json.indexOf('"', end + 1)) !== -1;) {
		end = endOfString(json, start);
		if (end - start < LONG_TEXT) continue;
		const text = json.slice(start + 1, end);
		if (ESCAPE_OR_CONTROL.test(text) || /^"\s*:/.test(json.slice(end))) continue;
		const marker = randomUUID();
		texts.set(marker, text);
		frame += json.slice(copied, start + 1) + marker;
		copied = end;
	}
	if (texts.size === 0) return parseJson(json);
	const root = { value: parseJson(frame + json.slice(copied)) };
	const holders: object[] = [root];
	for (const holder of holders) {
		for (const [key, member] of Object.entries(holder)) {
			if (typeof member === 'object' && member !== null) holders.push(member);
			else if (texts.has(member)) Reflect.set(holder, key, texts.get(member));
		}
	}
	return root.value;
}
