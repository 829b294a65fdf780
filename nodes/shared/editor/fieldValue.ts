import { Fault, type JsonObject, objectsIn, parseJsonKeepingDigits, unfence } from '../../mcp';
import { decodeText } from './inertText';

function isScalar(value: unknown): value is string | number | boolean {
	return ['string', 'number', 'boolean'].includes(typeof value);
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

/** n8n lets single quotes and bare names through, and does not check an expression's result. */
function readJsonBox(text: string, { id, type }: JsonObject): unknown {
	const value = parseJsonKeepingDigits(unfence(text));
	if (value !== undefined) return value;
	const example = type === 'array' ? 'a list as ["a", "b"]' : 'an object as {"name": "value"}';
	throw new Fault(
		'invalid-arguments',
		`The value of "${decodeText(String(id))}" is not valid JSON. Write ${example}, with straight double quotes, or use one expression that gives the whole value.`,
	);
}

/** What a field of the form sends, or undefined where it is left out. */
export function fieldValue(given: unknown, field: JsonObject): unknown {
	const { type, required, removed } = field;
	if (removed === true || (given === null && required !== true)) return undefined;
	// An expression may give a number, such as a postcode, for a field that is shown as text.
	if (type === 'string') return isScalar(given) ? String(given) : given;
	const choice = choiceOf(given, field);
	if (choice !== undefined) return choice;
	if (typeof given !== 'string' || type === undefined) return given;
	// A blank cell of a spreadsheet arrives as empty text.
	if (given.trim() === '' && required !== true) return undefined;
	return type === 'array' || type === 'object' ? readJsonBox(given, field) : given;
}
