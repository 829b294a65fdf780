import { printParseErrorCode, visit } from 'jsonc-parser';

import {
	Fault,
	type JsonObject,
	isObject,
	nestsDeeperThan,
	parseJsonKeepingDigits,
	unfence,
} from '../../util';

export const MAX_NESTING = 100;
const MAX_ENCODINGS = 4;
const EXPECTED = 'Give one JSON object of names and values, such as {"city": "Oslo"}.';

/** A tool's arguments, from an object or from JSON text as models and people write it. */
export function readArguments(input: unknown): JsonObject {
	let value = input;
	for (let round = 0; typeof value === 'string' && round < MAX_ENCODINGS; round++) {
		value = decode(unfence(value));
	}
	if (value === undefined || value === null) return {};
	if (!isObject(value)) {
		const kind = Array.isArray(value) ? 'list' : typeof value;
		throw invalid(`are a ${kind}, not an object. ${EXPECTED}`);
	}
	if (nestsDeeperThan(value, MAX_NESTING)) throw tooDeep();
	return value;
}

function decode(text: string): unknown {
	if (text === '') return undefined;
	const value = parseJsonKeepingDigits(text);
	if (value === undefined) throw syntaxFault(text);
	return value;
}

/** Names the place of the mistake and never quotes it, as arguments may hold secrets. */
function syntaxFault(text: string): Fault {
	if (text.startsWith('[object Object]') || text.startsWith('[Object: ')) {
		return invalid(
			'are an object that was turned into plain text. Remove any text or space around the expression, or wrap its value in JSON.stringify().',
		);
	}
	if (!/^[{["/]/.test(text)) return invalid(`are plain text, not JSON. ${EXPECTED}`);

	let depth = 0;
	const enter = (): void => {
		if (++depth > MAX_NESTING) throw tooDeep();
	};
	const leave = (): void => void depth--;
	visit(
		text,
		{
			onObjectBegin: enter,
			onArrayBegin: enter,
			onObjectEnd: leave,
			onArrayEnd: leave,
			onError(code, offset, _length, line, column) {
				const cause =
					depth === 0 && offset > 0 && offset < text.length
						? 'more text follows the object'
						: explain(printParseErrorCode(code), text.charAt(offset));
				throw invalid(
					`are not valid JSON: ${cause} at line ${line + 1}, column ${column + 1}. ${EXPECTED}`,
				);
			},
		},
		{ disallowComments: true },
	);
	return invalid(`are not valid JSON. ${EXPECTED}`);
}

const CAUSES: Record<string, string> = {
	InvalidSymbol: 'a name or a text lacks its double quotes',
	PropertyNameExpected: 'a comma is left over or a name is missing',
	ValueExpected: 'a comma is left over or a value is missing',
	ColonExpected: 'a colon is missing',
	CommaExpected: 'a comma is missing',
	InvalidCommentToken: 'a comment is not allowed',
	UnexpectedEndOfString:
		'a closing quote is missing, or a line break is not written as \\n, in the text',
	InvalidEscapeCharacter: 'a backslash is not written as \\\\ in the text',
	InvalidCharacter: 'a tab or another control character is not escaped in the text',
};

function explain(code: string, character: string): string {
	if (character === '') return 'they end before every bracket is closed';
	if ("'‘’“”„".includes(character)) return 'a quote is not a straight double quote (")';
	return CAUSES[code] ?? 'something unexpected stands';
}

function tooDeep(): Fault {
	return invalid(`are nested more than ${MAX_NESTING} levels deep. Send a flatter value.`);
}

function invalid(rest: string): Fault {
	return new Fault('invalid-arguments', `The tool parameters ${rest}`);
}
