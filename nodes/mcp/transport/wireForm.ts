// Messages to JSON and back. A long text, such as a file, bypasses JSON's functions, which would copy it.
import { randomUUID } from 'node:crypto';
import { endOfString, isObject, parseJson, toWireText } from '../../util';

const LONG_TEXT = 1024 * 1024;
const SLICE = 32 * 1024;
const ESCAPE_OR_CONTROL = /[^ -[\]-\uffff]/;
const NOT_PLAIN_ASCII = /[^ !#-[\]-~]/;

/** A date or a long number writes itself, whatever it holds. */
function isWrittenByMembers(value: unknown): value is object {
	return Array.isArray(value) || (isObject(value) && typeof value.toJSON !== 'function');
}

function holdsLongText(value: unknown): boolean {
	if (typeof value === 'string') return value.length >= LONG_TEXT;
	return isWrittenByMembers(value) && Object.values(value).some(holdsLongText);
}

/** A copy with the marker in place of each long text, which goes into `texts` in the order of writing. */
function setAside(value: unknown, marker: string, texts: string[]): unknown {
	if (typeof value === 'string' && value.length >= LONG_TEXT) {
		texts.push(value);
		return marker;
	}
	if (!isWrittenByMembers(value)) return value;
	if (Array.isArray(value)) return value.map((entry) => setAside(entry, marker, texts));
	const members = Object.entries(value);
	return Object.fromEntries(members.map(([key, member]) => [key, setAside(member, marker, texts)]));
}

/** A character that a slice cuts in two is written as two escapes, which JSON joins again. */
function* piecesOf(frames: string[], texts: string[]): Generator<string> {
	for (const [index, frame] of frames.entries()) {
		yield frame;
		const text = texts[index] ?? '';
		if (!NOT_PLAIN_ASCII.test(text)) yield text;
		else
			for (let at = 0; at < text.length; at += SLICE)
				yield JSON.stringify(text.slice(at, at + SLICE)).slice(1, -1);
	}
}

/** The message's JSON, followed by `end`. */
export function toWire(message: object, end = ''): string | Buffer {
	if (!holdsLongText(message)) return toWireText(message) + end;
	const marker = randomUUID();
	const texts: string[] = [];
	const frames = (toWireText(setAside(message, marker, texts)) + end).split(marker);
	let size = 0;
	for (const piece of piecesOf(frames, texts)) size += Buffer.byteLength(piece);
	const bytes = Buffer.alloc(size);
	let at = 0;
	for (const piece of piecesOf(frames, texts)) at += bytes.write(piece, at);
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
