// What a result says, apart from the protocol's wrapping. The step, the trigger and the agent read it here.
import { type JsonObject, isObject, objectsIn, textOrNothing } from '../util';
import { withoutFileData } from './binary';
import { insideMarks } from './formats/frame';
import { readText } from './formats/readText';
import type { ReadAs } from './readAsField';

const HEADING_CHARACTERS = 300;
const PROTOCOL_KEYS = ['content', 'structuredContent', 'isError', '_meta'];
const BLOCK_KEYS = ['type', 'text', 'annotations', '_meta', 'meta'];
/** How often a result may be wrapped in another, as by a proxy. */
const MOST_WRAPPINGS = 3;
/** Names such as `total_count` and `hasMore`, but not `account` or `country`. */
const ABOUT_A_LIST =
	/^(?:total|next|pag(?:e|ing|ination)|meta)|(?:^|_)(?:count|offset|limit|page|cursor|more|truncated|returned)$|[a-z](?:Count|Page|Cursor|More)$/;

export interface ResultData {
	/** Undefined where the result holds nothing, or files alone. */
	value: unknown;
	/** Lines beside the data, such as "Found 3 rows:", which are no rows themselves. */
	headings: string[];
	/** What a block beside a list of rows says of that list, such as `{ total: 25, offset: 0 }`. */
	facts?: JsonObject;
	/** The value is `{ text }`, because the text holds no data. */
	isText?: boolean;
	/** The name of the server's marks for untrusted data, for whoever shows the value to a model. */
	mark?: string;
}

/** Hand-written servers send one block, or bare text, in place of a list of blocks. */
export function blocksOf({ content }: JsonObject): JsonObject[] {
	const blocks: unknown[] = Array.isArray(content) ? content : [content];
	return objectsIn(
		blocks.map((text) => (typeof text === 'string' ? { type: 'text', text } : text)),
	);
}

function textsOf(blocks: JsonObject[]): string[] {
	return blocks.flatMap(({ text }) => textOrNothing(text) ?? []);
}

function soleValue(value: unknown): unknown {
	const values = isObject(value) ? Object.values(value) : [];
	return values.length === 1 ? values[0] : undefined;
}

/** The words of a result that holds nothing else. */
export function plainTextOf(value: unknown): string | undefined {
	return isObject(value) && soleValue(value) !== undefined ? textOrNothing(value.text) : undefined;
}

/** As `plainTextOf`, under any name: structured content has `{ result }` or `{ content }`. */
export function soleTextOf(value: unknown): string | undefined {
	return textOrNothing(soleValue(value));
}

/** A block that starts as data does is a row that was cut. Beside one object, lines are a document. */
function isHeading(text: string, isBesideList: boolean): boolean {
	const words = text.trim();
	const isShort = words.length <= HEADING_CHARACTERS && (isBesideList || !words.includes('\n'));
	return isShort && !/^[[{]/.test(words);
}

/** Of several blocks, each is a row or a list of rows, but the first or last may only count them. */
function joined(values: unknown[]): Omit<ResultData, 'headings'> {
	if (values.length === 1) return { value: values[0] };
	for (const at of [values.length - 1, 0]) {
		const facts = values[at];
		if (!isObject(facts)) continue;
		const others = values.toSpliced(at, 1);
		const keys = Object.keys(facts);
		const telling = keys.filter((key) => ABOUT_A_LIST.test(key));
		const rows = others.flat();
		const isOwn = (key: string) => !rows.some((row) => isObject(row) && Object.hasOwn(row, key));
		const tellsOfRows = others.every(Array.isArray) || telling.length === keys.length;
		if (tellsOfRows && telling.some(isOwn)) return { value: rows, facts };
	}
	return { value: values.flat() };
}

/** Text blocks as data, or as `{ text }` where they hold none. */
function dataOfTexts(given: string[], readAs: ReadAs = 'auto', wrappings = 0): ResultData {
	const texts = readAs === 'text' ? given : given.filter((text) => text.trim() !== '');
	if (texts.length === 0) return { value: undefined, headings: [] };
	const asText = (): ResultData => ({
		value: { text: texts.join('\n') },
		headings: [],
		isText: true,
	});
	if (readAs === 'text') return asText();
	const read = texts.map((text) => readBlock(text, readAs, wrappings));
	const words = texts.filter((_text, index) => read[index] === undefined);
	const parts = read.filter((part) => part !== undefined);
	const hasList = parts.some(({ value }) => Array.isArray(value));
	if (parts.length === 0 || !words.every((text) => isHeading(text, hasList))) return asText();
	const headings = [...words, ...parts.flatMap((part) => part.headings)];
	const mark = parts.find((part) => part.mark)?.mark;
	return { ...parts[0], mark, ...joined(parts.map(({ value }) => value)), headings };
}

function readBlock(text: string, readAs: Exclude<ReadAs, 'text'>, wrappings: number) {
	const data: ResultData | undefined = readText(text, readAs);
	if (!data || wrappings === MOST_WRAPPINGS) return data;
	const inner = wrappedTexts(data.value);
	const opened = inner && dataOfTexts(inner, readAs, wrappings + 1);
	// Rows of a chat or a page can look like blocks, but they hold words.
	if (opened?.value === undefined || opened.isText) return data;
	return { ...opened, headings: [...data.headings, ...opened.headings] };
}

/** The texts of data that is only a wrapping: the protocol's own blocks, or a field of marked data. */
function wrappedTexts(value: unknown): string[] | undefined {
	const sole = soleTextOf(value);
	if (sole !== undefined) return insideMarks(sole).name ? [sole] : undefined;
	const isResult =
		isObject(value) && Object.keys(value).every((key) => PROTOCOL_KEYS.includes(key));
	const blocks = isResult && !value.isError ? value.content : value;
	const isBlock = (block: unknown): boolean =>
		isObject(block) &&
		block.type === 'text' &&
		typeof block.text === 'string' &&
		Object.keys(block).every((key) => BLOCK_KEYS.includes(key));
	return Array.isArray(blocks) && blocks.length > 0 && blocks.every(isBlock)
		? textsOf(blocks)
		: undefined;
}

/** Structured content must be an object, so Python servers put a list or a text under `result`. */
function dataOfStructured(structured: unknown): ResultData {
	const result = isObject(structured) && soleValue(structured) ? structured.result : undefined;
	if (Array.isArray(result)) {
		const texts = wrappedTexts(result);
		return texts ? dataOfTexts(texts) : { value: result, headings: [] };
	}
	const texts = typeof result === 'string' ? [result] : wrappedTexts(structured);
	const data = dataOfTexts(texts ?? []);
	return data.value === undefined || data.isText ? { value: structured, headings: [] } : data;
}

/** A tool's structured content, else its text as data, else `{ text }`. Files are left out. */
export function dataOf(result: JsonObject, readAs: ReadAs = 'auto'): ResultData {
	const blocks = blocksOf(result);
	const data = readData(result, blocks, readAs);
	return { ...data, value: withoutFileData(data.value, blocks) };
}

function readData(result: JsonObject, blocks: JsonObject[], readAs: ReadAs): ResultData {
	const { structuredContent: structured } = result;
	// An embedded text is a file, unless a format is chosen for it.
	const readsFiles = readAs !== 'auto' && readAs !== 'text';
	const texts = textsOf(
		blocks.map((one) => (readsFiles && isObject(one.resource) ? one.resource : one)),
	);
	const isBlank = isObject(structured) && Object.keys(structured).length === 0;
	if (structured !== undefined && structured !== null && !isBlank) {
		const sole = soleTextOf(structured);
		const chosen = sole === undefined ? texts : [sole];
		const isChosen = readAs !== 'auto' && chosen.length > 0;
		return isChosen ? dataOfTexts(chosen, readAs) : dataOfStructured(structured);
	}
	if (blocks.length > 0) return dataOfTexts(texts, readAs);
	// A server that follows no shape at all still said something.
	const rest = Object.entries(result).filter(([key]) => !PROTOCOL_KEYS.includes(key));
	return { value: rest.length > 0 ? Object.fromEntries(rest) : undefined, headings: [] };
}

/** A resource's words belong to it, so data that stands beside some is not taken out unasked. */
export function dataOfDocument(texts: string[], readAs: ReadAs): ResultData {
	const data = dataOfTexts(texts, readAs);
	const losesWords = readAs === 'auto' && data.headings.length > 0 && data.mark === undefined;
	return losesWords ? dataOfTexts(texts, 'text') : data;
}
