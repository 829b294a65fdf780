// Indentation is about a third of what JSON costs a model. But a model may edit a file by its exact
// text, so whatever may be a file stays as it is.
import { blocksOf } from '../data/resultData';
import { type JsonObject, endOfString, isObject, parseJson } from '../util';

/** A longer text is never shown whole. */
export const HUGE_TEXT = 1_000_000;
/** Such as "Found 3 rows:". */
const LEAD = /^(?:[^[{`]{0,300}[:\n] ?)?(?=[[{]\r?\n)/;
const ASKS_FOR_FILE = /"\w*(?:path|file|uri|url)\w*":|\.json/i;

/** By its characters and not by parsing, so that each number and escape keeps its spelling. */
function compact(json: string): string {
	let kept = '';
	for (let at = 0; at < json.length;) {
		const quote = json.indexOf('"', at);
		const start = quote === -1 ? json.length : quote;
		const end = endOfString(json, start) + 1;
		kept += json.slice(at, start).replace(/\s+/g, '') + json.slice(start, end);
		at = end;
	}
	return kept;
}

/** @param args Those of the call, which may show that it asked for a file. */
export function withoutIndentation(result: JsonObject, args: JsonObject): JsonObject {
	if (ASKS_FOR_FILE.test(JSON.stringify(args))) return result;
	// A server that holds the text as a value of its own says that it is text. Python's SDK wraps any as `result`.
	const { result: wrapped, ...values } = isObject(result.structuredContent)
		? result.structuredContent
		: {};
	const content = blocksOf(result).map((block) => {
		const { text } = block;
		if (typeof text !== 'string' || text.length > HUGE_TEXT || !/[\]}]/.test(text.slice(-1)))
			return block;
		const lead = LEAD.exec(text)?.[0];
		if (lead === undefined || Object.values(values).includes(text)) return block;
		const json = text.slice(lead.length);
		return parseJson(json) === undefined ? block : { ...block, text: lead + compact(json) };
	});
	// The wrapped text would no longer be known as a copy.
	const isCopy =
		Object.keys(values).length === 0 &&
		blocksOf(result).some(({ text }) => text && text === wrapped);
	return { ...result, content, ...(isCopy && { structuredContent: undefined }) };
}
