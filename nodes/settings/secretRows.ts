// The rows of names and hidden values in a credential. A name may be copied as NAME, "NAME":, NAME=
// or ${NAME}. A value is taken as it is, less the spaces around it.
import { type JsonObject, asText } from '../util';
import type { NamedValue } from './namedValues';
import { invalid } from './text';

/** A list of named secrets in a credential. */
export interface SecretList {
	/** Its rows are saved as `<key>Name1`, `<key>Value1` and so on, and their number as `<key>Count`. */
	key: string;
	label: string;
	rowLabel: string;
}

export const MAX_ROWS = 20;
export const ROW_NUMBERS = Array.from({ length: MAX_ROWS }, (_, index) => index + 1);

export const HEADERS: SecretList = { key: 'header', label: 'Headers', rowLabel: 'Header' };
export const VARIABLES: SecretList = { key: 'variable', label: 'Variables', rowLabel: 'Variable' };
export const ENVIRONMENT = { ...VARIABLES, key: 'environment', label: 'Environment Variables' };

/** What n8n puts into the editor in place of a saved secret. */
const MASK = '__n8n_BLANK_VALUE_e5362baf-c777-4d57-a609-6eaf1f9e87f6';
/** A lone value and then an entry, as copied from a .env file. A file of settings opens otherwise. */
const FURTHER_ENTRY =
	/^[^\s[{#;<=][^\s=]*=*\s*\n[ \t]*(?:export )?(?:[A-Za-z_][\w-]*=|[A-Z_][A-Z\d_]* = ?)[^=\s]/;

/** Without the invisible marks that copying adds. */
const asCopied = (field: unknown): string => asText(field).replace(/[\uFEFF\u200B\u2060]/g, '');

/**
 * The value of a hidden field. Text typed into a saved one lands inside the mask, and n8n saves
 * both. The saved secret is gone by then, so what was typed is the new one.
 */
export function secretIn(field: unknown, label: string): string {
	const text = asCopied(field);
	const length = text.length - MASK.length;
	const typed = new Set<string>();
	for (let at = 0; length > 0 && at <= MASK.length; at++) {
		if (text.slice(0, at) !== MASK.slice(0, at)) break;
		if (text.endsWith(MASK.slice(at))) typed.add(text.slice(at, at + length).trim());
	}
	const [only] = typed;
	if (typed.size === 1 && only !== '') return only;
	if (text.startsWith(MASK.slice(0, 6)) || text.includes(MASK.slice(-12))) {
		throw invalid(
			`${label}: a hidden value cannot be edited in part. Empty the field, and type the value again.`,
		);
	}
	return text.trim();
}

/** The rows that have a name. */
export function rowsOf({ key, rowLabel }: SecretList, data: JsonObject): NamedValue[] {
	const rows: NamedValue[] = [];
	for (const number of ROW_NUMBERS.slice(0, Number(data[`${key}Count`] ?? 0))) {
		const where = `${rowLabel} ${number}`;
		const name = asCopied(data[`${key}Name${number}`])
			.trim()
			.replace(/^(?:\$\{(.*)\}|["'“](.*)["'”]:?|(.*)[:=])$/, '$1$2$3');
		if (name === '') continue;
		const value = secretIn(data[`${key}Value${number}`], `${where} Value`);
		if (/[\s=:]/.test(name)) {
			throw invalid(
				`${where} Name holds more than a name, and stays readable. Keep only the name there, put the value in ${where} Value, and give each further entry a row of its own.`,
			);
		}
		const twin = rows.find((row) => row.name === name)?.where;
		if (twin) throw invalid(`${twin} and ${where} have the same name. Empty one of the two names.`);
		const firstName = /^(?:export )?"?([\w.-]+)"? ?[=:](?!\/\/)/.exec(value)?.[1];
		// A connection string may open with the variable's own name: Server=db;Database=shop
		const opensList = /^[\w ]+=[^;\s]*[; ] ?[A-Za-z][\w ]{0,40}=[^=]/.test(value);
		const repeatsName = firstName?.toLowerCase() === name.toLowerCase() && !opensList;
		if (repeatsName || FURTHER_ENTRY.test(value)) {
			throw invalid(
				`${where} Value holds a name as well. Enter one value alone, without "NAME=", and give each further entry a row of its own.`,
			);
		}
		rows.push({ name, value, where });
	}
	return rows;
}
