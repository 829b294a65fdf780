// What a result says, apart from the protocol's wrapping.
import {
	type JsonObject,
	LIMITS,
	isObject,
	nestsDeeperThan,
	objectsIn,
	parseJsonKeepingDigits,
	textOrNothing,
	unfence,
} from '../util';
import { withoutFileData } from './binary';
import { opened } from './fieldPath';
import type { ReadAs } from './readAsField';

const HEADING_CHARACTERS = 300;
const JSON_START = /^(?:[[{"\d-]|(?:true|false|null)$)/;
const PROTOCOL_KEYS = ['content', 'structuredContent', 'isError', '_meta'];

export interface ResultData {
	/** Undefined where the result holds nothing, or files alone. */
	value: unknown;
	/** Lines beside the data, such as "Found 3 rows:", which are no rows themselves. */
	headings: string[];
	/** What a block beside a list of rows says of that list, such as `{ total: 25, offset: 0 }`. */
	facts?: JsonObject;
}

/** Hand-written servers send one block, or bare text, in place of a list of blocks. */
export function blocksOf({ content }: JsonObject): JsonObject[] {
	const blocks: unknown[] = Array.isArray(content) ? content : [content];
	return objectsIn(
		blocks.map((text) => (typeof text === 'string' ? { type: 'text', text } : text)),
	);
}

function objectsByLine(text: string): unknown[] | undefined {
	if (!text.startsWith('{')) return undefined;
	const objects: unknown[] = [];
	for (const line of text.split('\n')) {
		if (line.trim() === '') continue;
		const value = parseJsonKeepingDigits(line);
		if (!isObject(value)) return undefined;
		objects.push(value);
	}
	return objects;
}

function readJson(text: string): unknown {
	const bare = unfence(text);
	// A parse that fails is slow, and most text shows at once that it is no JSON.
	if (!JSON_START.test(bare)) return undefined;
	const parsed = parseJsonKeepingDigits(bare);
	const value = parsed === undefined ? objectsByLine(bare) : opened(parsed);
	// n8n could not save such an item, so it stays text.
	return nestsDeeperThan(value, LIMITS.nesting) ? undefined : value;
}

function isHeading(text: string): boolean {
	return text.length <= HEADING_CHARACTERS && !/^[[{]|\n/.test(text.trim());
}

/** Text blocks as data. Of several, each is a row, or a list of rows. */
export function dataOfTexts(given: string[], readAs: ReadAs = 'auto'): ResultData {
	const texts = given.filter((text) => text.trim() !== '');
	if (texts.length === 0) return { value: undefined, headings: [] };
	if (readAs === 'text') return { value: { text: texts.join('\n') }, headings: [] };
	const values = texts.map(readJson);
	const headings = texts.filter((_text, index) => values[index] === undefined);
	const rows = values.filter((value) => value !== undefined);
	const hasContainer = rows.some((row) => typeof row === 'object' && row !== null);
	if (headings.length > 0 && !(hasContainer && headings.every(isHeading)))
		return { value: { text: texts.join('\n') }, headings: [] };
	return { value: rows.length === 1 ? rows[0] : rows.flat(), headings };
}

/** The words of a result that holds nothing else. */
export function plainTextOf(value: unknown): string | undefined {
	return isObject(value) && Object.keys(value).length === 1 ? textOrNothing(value.text) : undefined;
}

/** Structured content must be an object, so Python servers put a list or a text under `result`. */
function unwrapped(structured: unknown): unknown {
	if (!isObject(structured) || Object.keys(structured).length !== 1) return structured;
	const { result } = structured;
	const inner = typeof result === 'string' ? readJson(result) : result;
	return Array.isArray(inner) || (inner !== result && isObject(inner)) ? inner : structured;
}

/** A tool's structured content, else its text read as JSON, else `{ text }`. Files are left out. */
export function dataOf(result: JsonObject, readAs: ReadAs = 'auto'): ResultData {
	const blocks = blocksOf(result);
	const data = readData(result, blocks, readAs);
	return { ...data, value: withoutFileData(data.value, blocks) };
}

function readData(result: JsonObject, blocks: JsonObject[], readAs: ReadAs): ResultData {
	const { structuredContent } = result;
	const texts = blocks.flatMap(({ text }) => textOrNothing(text) ?? []);
	const isBlank = isObject(structuredContent) && Object.keys(structuredContent).length === 0;
	if (structuredContent !== undefined && structuredContent !== null && !isBlank)
		return { value: unwrapped(structuredContent), headings: [] };
	if (blocks.length > 0) return dataOfTexts(texts, readAs);
	// A server that follows no shape at all still said something.
	const rest = Object.entries(result).filter(([key]) => !PROTOCOL_KEYS.includes(key));
	return { value: rest.length > 0 ? Object.fromEntries(rest) : undefined, headings: [] };
}
