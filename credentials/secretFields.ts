import type { INodeProperties } from 'n8n-workflow';
import {
	ROW_NUMBERS,
	type SecretList,
	keepLabel,
	keepName,
} from '../nodes/n8n/credentials/secretLists';
import { watchedName, withExpressionNotice } from './readableKeys';

/** The editor gets the last of these in place of a hidden field that is empty. */
const EMPTY = ['', '{}', '__n8n_EMPTY_VALUE_7b1af746-3729-4c60-9b9b-e08eb29e58da'];

export const HIDDEN_HINT = 'Hidden once saved. To change it, enter the whole new value.';

interface Wording {
	hint: string;
	exampleName: string;
	rowsAtFirst: number;
}

/**
 * Each row is a pair of plain fields, since n8n restores a hidden value by its field's name. In one
 * of n8n's own lists it goes by position, and deleting a row would hand its secret to the next name.
 */
export function secretListFields(list: SecretList, wording: Wording): INodeProperties[] {
	const count: INodeProperties = {
		displayName: list.label,
		name: `${list.key}Count`,
		type: 'options',
		noDataExpression: true,
		options: [0, ...ROW_NUMBERS].map((number) => ({
			name: number === 0 ? 'None' : `${number} ${list.rowLabel}${number === 1 ? '' : 's'}`,
			value: String(number),
		})),
		default: String(wording.rowsAtFirst),
		hint: wording.hint,
	};
	const rows = ROW_NUMBERS.flatMap((number) => rowFields(list, number, wording));
	return [...earlierFields(list), count, ...rows];
}

/** n8n does not save a field that is not shown, so emptying a name also discards its secret. */
function rowFields(
	{ key, rowLabel }: SecretList,
	number: number,
	{ exampleName }: Wording,
): INodeProperties[] {
	const show = { [`${key}Count`]: ROW_NUMBERS.slice(number - 1).map(String) };
	return [
		...watchedName({
			displayName: `${rowLabel} ${number} Name`,
			name: `${key}Name${number}`,
			type: 'string',
			noDataExpression: true,
			default: '',
			placeholder: `e.g. ${exampleName}`,
			hint: number === 1 ? 'Type a name, and a field for its value appears' : undefined,
			displayOptions: { show },
		}),
		...withExpressionNotice({
			displayName: `${rowLabel} ${number} Value`,
			name: `${key}Value${number}`,
			type: 'string',
			// A one-line field would join the lines of a private key, or of several pasted entries.
			typeOptions: { password: true, rows: 2 },
			default: '',
			hint: `${HIDDEN_HINT} To remove it, empty its name.`,
			displayOptions: { show, hide: { [`${key}Name${number}`]: [''] } },
		}),
	];
}

/**
 * Release 0.1.0 saved the list as text in two fields. They are kept out of sight, where no keystroke
 * can destroy them, unless they hold an expression. A credential without them shows none of this.
 */
function earlierFields(list: SecretList): INodeProperties[] {
	const { text, changes } = list.earlier;
	const hide = { [keepName(list)]: [false] };
	const saved = [
		{ displayName: `${list.label} Saved Earlier`, name: text, default: '' },
		{ displayName: `Changes to ${list.label} Saved Earlier`, name: changes, default: '{}' },
	];
	const keep: INodeProperties = {
		displayName: keepLabel(list),
		name: keepName(list),
		type: 'boolean',
		noDataExpression: true,
		default: true,
		hint: 'They are hidden, and still in use; the Inspect Server operation lists their names. To change one, enter its name and new value below. To remove one, enter its name alone. Turn this off to delete them all.',
	};
	const typeOptions = { password: true };
	return [
		...saved.flatMap((field): INodeProperties[] => [
			{ ...field, type: 'hidden', typeOptions, displayOptions: { hide } },
			{
				...field,
				type: 'string',
				typeOptions,
				displayOptions: { show: { [field.name]: [{ _cnd: { startsWith: '=' } }] }, hide },
			},
		]),
		// Twice, as n8n has no "or": shown where either field holds something.
		{ ...keep, displayOptions: { hide: { [changes]: EMPTY } } },
		{ ...keep, displayOptions: { show: { [changes]: EMPTY }, hide: { [text]: EMPTY } } },
	];
}
