import { Fault, type JsonObject } from '../../util';

/** A list of named secrets in a credential. */
export interface SecretList {
	/** Its rows are saved as `<key>Name1`, `<key>Value1` and so on, and their number as `<key>Count`. */
	key: string;
	label: string;
	rowLabel: string;
	/** The two fields in which release 0.1.0 saved the list as text. */
	earlier: { text: string; changes: string };
}

export const MAX_ROWS = 20;
export const ROW_NUMBERS = Array.from({ length: MAX_ROWS }, (_, index) => index + 1);

export const HEADERS: SecretList = {
	key: 'header',
	label: 'Headers',
	rowLabel: 'Header',
	earlier: { text: 'headers', changes: 'headerChanges' },
};

export const ENVIRONMENT: SecretList = {
	key: 'environment',
	label: 'Environment Variables',
	rowLabel: 'Variable',
	earlier: { text: 'environments', changes: 'environmentChanges' },
};

export const VARIABLES: SecretList = {
	key: 'variable',
	label: 'Variables',
	rowLabel: 'Variable',
	earlier: { text: 'variables', changes: 'variableChanges' },
};

export const keepName = ({ key }: SecretList): string => `${key}KeepEarlier`;
export const keepLabel = ({ label }: SecretList): string => `Keep ${label} Saved Earlier`;

export interface Row {
	name: string;
	value: string;
	label: string;
}

/** What n8n puts into the editor in place of a saved secret. */
const STAND_IN = '__n8n_BLANK_VALUE_e5362baf-c777-4d57-a609-6eaf1f9e87f6';

/** A field's text. An expression can put an object or a list there, which the parsers read as JSON. */
export function asText(value: unknown): string {
	return typeof value === 'object' && value !== null ? JSON.stringify(value) : String(value ?? '');
}

/** Without the invisible marks that copying adds. */
const asCopied = (field: unknown): string => asText(field).replace(/[\uFEFF\u200B\u2060]/g, '');

/**
 * The value of a hidden field. Text typed into a saved one lands inside the stand-in, and n8n saves
 * both. The saved secret is gone by then, so what was typed is the new one.
 */
export function secretIn(field: unknown, label: string): string {
	const text = asCopied(field);
	const length = text.length - STAND_IN.length;
	const typed = new Set<string>();
	for (let at = 0; length > 0 && at <= STAND_IN.length; at++) {
		if (text.slice(0, at) !== STAND_IN.slice(0, at)) break;
		if (text.endsWith(STAND_IN.slice(at))) typed.add(text.slice(at, at + length).trim());
	}
	const [only] = typed;
	if (typed.size === 1 && only !== '') return only;
	if (text.startsWith(STAND_IN.slice(0, 6)) || text.includes(STAND_IN.slice(-12))) {
		throw new Fault(
			'invalid-settings',
			`${label}: a hidden value cannot be edited in part. Empty the field, and type the value again.`,
		);
	}
	return text.trim();
}

/** The rows that have a name. */
export function rowsOf({ key, rowLabel }: SecretList, data: JsonObject): Row[] {
	const rows: Row[] = [];
	for (const number of ROW_NUMBERS.slice(0, Number(data[`${key}Count`] ?? 0))) {
		const label = `${rowLabel} ${number}`;
		const name = asCopied(data[`${key}Name${number}`])
			.trim()
			.replace(/^(?:\$\{(.*)\}|["'“](.*)["'”]:?|(.*)[:=])$/, '$1$2$3');
		if (name === '') continue;
		const row = { name, value: secretIn(data[`${key}Value${number}`], `${label} Value`), label };
		const problem = problemOf(row, rows);
		if (problem) throw new Fault('invalid-settings', problem);
		rows.push(row);
	}
	return rows;
}

const FURTHER_ENTRY = /\n[ \t]*(?:export )?(?:[A-Za-z_][\w-]*=|[A-Z_][A-Z\d_]* = ?)[^=\s]/;

function problemOf({ name, value, label }: Row, before: Row[]): string | undefined {
	if (/[\s=:]/.test(name)) {
		return `${label} Name holds more than a name, and stays readable. Keep only the name there, put the value in ${label} Value, and give each further entry a row of its own.`;
	}
	const twin = before.find((row) => row.name === name);
	if (twin) return `${twin.label} and ${label} have the same name. Empty one of the two names.`;
	const firstName = /^(?:export )?"?([\w.-]+)"? ?[=:](?!\/\/)/.exec(value)?.[1];
	if (firstName?.toLowerCase() === name.toLowerCase() || FURTHER_ENTRY.test(value)) {
		return `${label} Value holds a name as well. Enter one value alone, without "NAME=", and give each further entry a row of its own.`;
	}
	return undefined;
}
