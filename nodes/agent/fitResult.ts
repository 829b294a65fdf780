// A result as a model gets it: no base64, nothing twice, and within Max Result Size.
import { blocksOf } from '../data/resultData';
import {
	DEFAULT_RESULT_TOKENS,
	type JsonObject,
	LIMITS,
	canonicalJson,
	capText,
	fits,
	isObject,
	lengthAsJson,
	nestsDeeperThan,
	objectsIn,
	parseJson,
	textOrNothing,
} from '../util';
import { type Keep, withoutBase64 } from './withoutBase64';
import { HUGE_TEXT } from './withoutIndentation';

/** Servers wrap the value that they also send as text, as in `{ result: [item, item] }`. */
const WRAPPING_LEVELS = 2;
const LONG_TEXT = 200;

/** The JSON in a text, also after a lead such as "Found:" or inside a code fence. */
function jsonIn(text: string): unknown {
	const end = Math.max(text.lastIndexOf('}'), text.lastIndexOf(']'));
	return parseJson(text) ?? parseJson(text.slice(text.search(/[{[]/), end + 1));
}

function spellingsOf(blocks: JsonObject[]): Set<string> {
	const texts = blocks.flatMap(({ text }) => textOrNothing(text) ?? []);
	const readable = texts
		.map(jsonIn)
		.filter((json) => json !== undefined && !nestsDeeperThan(json, LIMITS.nesting));
	return new Set([...blocks, ...texts, ...readable].map(canonicalJson));
}

function isCopy(value: unknown, spellings: Set<string>, levels: number): boolean {
	if (spellings.has(canonicalJson(value))) return true;
	const parts = typeof value === 'object' && value !== null ? Object.values(value) : [];
	// With several keys, an object says which value is which.
	const isWrapper = Array.isArray(value) ? parts.length > 0 : parts.length === 1;
	return levels > 0 && isWrapper && parts.every((part) => isCopy(part, spellings, levels - 1));
}

/** What the structured content adds to the content blocks, if anything. */
function withoutCopies(structured: unknown, blocks: JsonObject[]): unknown {
	const spellings = spellingsOf(blocks);
	if (isCopy(structured, spellings, WRAPPING_LEVELS)) return undefined;
	if (!isObject(structured)) return structured;
	return Object.fromEntries(
		Object.entries(structured).map(([key, member]) => {
			const isLongCopy = canonicalJson(member).length > LONG_TEXT && isCopy(member, spellings, 1);
			return [key, isLongCopy ? '[as in the text]' : member];
		}),
	);
}

interface LeanResult {
	content: JsonObject[];
	structuredContent?: unknown;
}

export const isHuge = (value: unknown): boolean => lengthAsJson(value, LIMITS.nesting) > HUGE_TEXT;

function lean(result: JsonObject, keep?: Keep): LeanResult {
	const { content: _content, structuredContent, _meta, isError: _isError, ...rest } = result;
	const blocks = blocksOf(result);
	// A server that follows no shape at all still said something.
	const structured =
		structuredContent ?? (blocks.length === 0 && Object.keys(rest).length > 0 ? rest : undefined);
	const shown = objectsIn(withoutBase64(blocks, keep));
	// Comparing two huge values would stall n8n, and the model gets only the start of either.
	if (structured === undefined || (isHuge(shown) && isHuge(structured))) return { content: shown };
	const added = withoutCopies(structured, blocks);
	return { content: shown, structuredContent: withoutBase64(added, keep) };
}

function asPlainText({ content, structuredContent }: LeanResult): string {
	const parts = content.map((block) =>
		block.type === 'text' && typeof block.text === 'string' ? block.text : JSON.stringify(block),
	);
	if (structuredContent !== undefined) parts.push(JSON.stringify(structuredContent));
	return parts.join('\n') || 'The tool ran and returned nothing.';
}

/** A tool's result as text for a model: no base64, and nothing twice. */
export function wholeText(result: JsonObject, keep?: Keep): string {
	return asPlainText(lean(result, keep));
}

/** The same within the cap, in the shape of the protocol's result. */
export function fitResult(result: JsonObject, maxTokens: number, keep?: Keep): JsonObject {
	const kept = lean(result, keep);
	const mayFit = lengthAsJson(kept.content, LIMITS.nesting) <= maxTokens * 8;
	if (mayFit && fits(JSON.stringify(kept), maxTokens)) return { ...kept };
	return { content: [{ type: 'text', text: capText(asPlainText(kept), maxTokens) }] };
}

/** Any other value, such as a resource or a prompt. Past the cap it becomes the start of its JSON. */
export function fitValue(value: unknown, maxTokens: number, keep?: Keep): unknown {
	const kept = withoutBase64(value, keep);
	const text = JSON.stringify(kept);
	return fits(text, maxTokens) ? kept : capText(text, maxTokens);
}

/** Plain text, such as the message of a failure. */
export function fitText(text: string, maxTokens = DEFAULT_RESULT_TOKENS): string {
	return capText(String(withoutBase64(text)), maxTokens);
}
