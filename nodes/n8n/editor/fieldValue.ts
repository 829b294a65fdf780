// What was typed or mapped into a field of a form, as the value to send.
import { repairArguments } from '../../mcp';
import {
	Fault,
	type JsonObject,
	isObject,
	nestsDeeperThan,
	objectsIn,
	parseJsonKeepingDigits,
	unfence,
} from '../../util';
import { SEVERAL_LINES } from './formFields';
import { decodeText } from './inertText';

const ONE_NUMBER = { properties: { value: { type: 'number' } } };
/** As the outline in a JSON box has it for each value. */
const PLACEHOLDER = /^‹[^‹›]*›$/;
/** Deeper arguments are refused when they are read. */
const MAX_NESTING = 100;
const EMPTY_TEXT = /^=\s*\{\{\s*(?:''|""|``)\s*\}\}\s*$/;

function isScalar(value: unknown): value is string | number | boolean {
	return ['string', 'number', 'boolean'].includes(typeof value);
}

function isText({ type = 'string', holds, options }: JsonObject): boolean {
	return type === 'string' && !holds && !options;
}

function refusal({ id }: JsonObject, problem: string): Fault {
	return new Fault('invalid-arguments', `The value of "${decodeText(String(id))}" ${problem}`);
}

/** A picked choice is saved encoded. An expression gives it plain, and perhaps 2 for "2". */
function choiceOf(given: unknown, { options }: JsonObject): unknown {
	if (!isScalar(given)) return undefined;
	const plain = (value: unknown): unknown =>
		typeof value === 'string' ? decodeText(value) : value;
	const saved = objectsIn(options).map(({ value }) => value);
	if (saved.includes(given)) return plain(given);
	return saved.map(plain).find((choice) => String(choice) === String(given));
}

/** The value without the placeholders that were left in it, or what held nothing else. */
function withoutPlaceholders(value: unknown): unknown {
	if (typeof value === 'string') return PLACEHOLDER.test(value) ? undefined : value;
	if (!Array.isArray(value) && !isObject(value)) return value;
	const members = Object.entries(value);
	const kept = members
		.map(([key, member]): [string, unknown] => [key, withoutPlaceholders(member)])
		.filter(([, member]) => member !== undefined);
	if (kept.length === 0 && members.length > 0) return undefined;
	return Array.isArray(value) ? kept.map(([, member]) => member) : Object.fromEntries(kept);
}

/** n8n lets single quotes and bare names through, and does not check an expression's result. */
function readJsonBox(text: string, field: JsonObject): unknown {
	const value = parseJsonKeepingDigits(unfence(text));
	if (value !== undefined) {
		const mayHoldPlaceholders = text.includes('‹') && !nestsDeeperThan(value, MAX_NESTING);
		return mayHoldPlaceholders && field.defaultValue ? withoutPlaceholders(value) : value;
	}
	const example =
		field.type === 'object' ? 'an object as {"name": "value"}' : 'a list as ["a", "b"]';
	throw refusal(
		field,
		`is not valid JSON. Write ${example}, with straight double quotes, or use one expression that gives the whole value.`,
	);
}

/** "1,500" is one and a half in some countries, so a comma is never guessed at. */
function readNumber(text: string, field: JsonObject): unknown {
	const json = text
		.trim()
		.replace(/^\+(?=[\d.])/, '')
		.replace(/^(-?)0+(?=\d)/, '$1')
		.replace(/^-?(?=\.\d)/, (sign) => `${sign}0`);
	const { value } = repairArguments({ value: json }, ONE_NUMBER);
	if (typeof value !== 'string') return value;
	throw refusal(
		field,
		Number.isNaN(Number(json)) || !/^[-\d.e+]+$/i.test(json)
			? 'is not a number. Write only digits, with a point for decimals, such as 1500 or 1.5.'
			: 'cannot be sent exactly as it is written. Write a whole number, or fewer decimals.',
	);
}

/** One entry a line, or else between commas. JSON is for entries that hold these. */
function readList(text: string, field: JsonObject): unknown {
	const trimmed = unfence(text);
	if (trimmed.startsWith('[')) return readJsonBox(text, { ...field, defaultValue: undefined });
	const separator = trimmed.includes('\n') ? '\n' : ',';
	return trimmed
		.split(separator)
		.map((entry) => entry.trim().replace(/,$/, ''))
		.filter((entry) => entry !== '')
		.map((entry) => {
			if (/^"[^"]*"$/.test(entry)) return entry.slice(1, -1);
			if (!entry.startsWith('"') || entry.includes('"', 1)) return entry;
			throw refusal(field, 'has a comma inside quotes. Put each entry on a line of its own.');
		});
}

/** What a field of the form sends, or undefined where it is left out. */
export function fieldValue(given: unknown, field: JsonObject): unknown {
	const { type, holds, required, removed } = field;
	if (removed === true || (given === null && required !== true)) return undefined;
	const choice = choiceOf(given, field);
	if (choice !== undefined) return choice;
	if (typeof given !== 'string') {
		if (!isScalar(given)) return given;
		// An expression may give a number, such as a postcode, for a field that is shown as text.
		return holds === 'list' ? [given] : isText(field) && type ? String(given) : given;
	}
	// A blank cell of a spreadsheet arrives as empty text.
	if ((isText(field) ? given : given.trim()) === '' && required !== true) return undefined;
	if (holds === 'number') return readNumber(given, field);
	if (holds === 'list') return readList(given, field);
	return type === 'array' || type === 'object' ? readJsonBox(given, field) : given;
}

/** The same, for a field that holds `entered` in the editor. */
export function enteredValue(entered: unknown, given: unknown, field: JsonObject): unknown {
	if (field.removed === true) return undefined;
	// A field that was switched to Expression is saved as "=", and would give empty text.
	if (entered === '' || entered === '=') return undefined;
	// The editor's copy of a form from release 0.1.0 starts each added field with an object.
	if (isObject(field.defaultValue) && isObject(entered) && Object.keys(entered).length === 0)
		return undefined;
	if (typeof entered === 'number' && Math.abs(entered) > Number.MAX_SAFE_INTEGER) {
		throw refusal(
			field,
			'has more digits than its box keeps, and may have been rounded. Choose "Refresh Parameter List" in the menu (⋮) above the fields, and type the number again.',
		);
	}
	if (typeof entered !== 'string') return fieldValue(given, field);
	if (EMPTY_TEXT.test(entered) && isText(field)) return '';
	// Text that was typed is no code, and an expression would halve its double backslashes.
	const isTyped = field.defaultValue === SEVERAL_LINES && /^=(?![^]*\{\{)/.test(entered);
	return fieldValue(isTyped ? entered.slice(1) : given, field);
}
