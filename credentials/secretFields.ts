// The fields that hold secrets: a token, a URL's key, and rows as nodes/settings reads them.
import type { INodeProperties } from 'n8n-workflow';
import { HEADERS, ROW_NUMBERS, type SecretList } from '../nodes/settings';
import {
	commonFields,
	domainFields,
	editorOnlyField,
	textField,
	withLateExpressions,
} from './fields';
import { watched, watchedName, withExpressionNotice } from './readableKeys';

/** The editor gets the last of these in place of a hidden field that is empty. */
const EMPTY = ['', '{}', '__n8n_EMPTY_VALUE_7b1af746-3729-4c60-9b9b-e08eb29e58da'];

const HIDDEN_HINT = 'Hidden once saved. To change it, enter the whole new value.';

/** All fields of a credential with a URL, which is saved under `name`. */
export function remoteFields(
	name: string,
	placeholder: string,
	...rare: INodeProperties[]
): INodeProperties[] {
	return withLateExpressions([
		editorOnlyField,
		...watched(
			textField('URL', name, {
				required: true,
				placeholder,
				hint: "Stays readable: if it holds a key, write ${KEY} in the key's place.",
				description: 'In Docker, localhost is the n8n container itself',
			}),
			'Write ${KEY} in its place, and enter it in the hidden field that then appears.',
		),
		textField('Key in URL', 'urlKey', {
			typeOptions: { password: true },
			hint: `Takes the place of \${…} in URL. ${HIDDEN_HINT}`,
			displayOptions: { show: { [name]: [{ _cnd: { includes: '${' } }] } },
		}),
		...withExpressionNotice(
			textField('Bearer Token', 'bearerToken', {
				typeOptions: { password: true },
				hint: `The token or API key, if the server asks for one. ${HIDDEN_HINT}`,
				description: 'Sent as "Authorization: Bearer …"',
			}),
		),
		...secretListFields(
			HEADERS,
			'For a server that wants its key under another name, such as X-API-Key',
		),
		...commonFields([...rare, ...domainFields]),
	]);
}

/**
 * Each row is a pair of plain fields, since n8n restores a hidden value by its field's name. In one
 * of n8n's own lists it goes by position, and deleting a row would hand its secret to the next name.
 */
export function secretListFields(list: SecretList, hint: string): INodeProperties[] {
	const startsEmpty = list.key === 'header';
	const count: INodeProperties = {
		displayName: list.label,
		name: `${list.key}Count`,
		type: 'options',
		noDataExpression: true,
		options: [0, ...ROW_NUMBERS].map((number) => ({
			name: number === 0 ? 'None' : `${number} ${list.rowLabel}${number === 1 ? '' : 's'}`,
			value: String(number),
		})),
		default: startsEmpty ? '0' : '1',
		hint,
	};
	const rows = ROW_NUMBERS.flatMap((number) => rowFields(list, number));
	// Above the first row, the count would push that row's value off the first screen.
	return [...textListFields(list), ...(startsEmpty ? [count, ...rows] : [...rows, count])];
}

/** n8n does not save a field that is not shown, so emptying a name also discards its secret. */
function rowFields({ key, rowLabel }: SecretList, number: number): INodeProperties[] {
	// The editor saves the count as text, and a script may save it as a number.
	const counts = ROW_NUMBERS.slice(number - 1);
	const show = { [`${key}Count`]: [...counts.map(String), ...counts] };
	const name = textField(`${rowLabel} ${number} Name`, `${key}Name${number}`, {
		noDataExpression: true,
		placeholder: `e.g. ${key === 'header' ? 'X-API-Key' : 'API_KEY'} (a field for its value then appears)`,
		displayOptions: { show },
	});
	const value = textField(`${rowLabel} ${number} Value`, `${key}Value${number}`, {
		// A one-line field would join the lines of a private key, or of several pasted entries.
		typeOptions: { password: true, rows: 2 },
		hint: `${HIDDEN_HINT} To remove it, empty its name.`,
		displayOptions: { show, hide: { [name.name]: [''] } },
	});
	return [...watchedName(name), ...withExpressionNotice(value)];
}

/**
 * Release 0.1.0 saved the list as text in two fields, which `withTextList` reads as rows. n8n keeps
 * only what a credential declares, so they stay declared, and show while they hold something.
 */
function textListFields({ key, label }: SecretList): INodeProperties[] {
	const isOn = `${key}KeepEarlier`;
	const hide = { [isOn]: [false] };
	const hint =
		'Still in use; Inspect Server lists the names. To change one entry, give it a row below; to remove one, enter its name alone. Empty this field to delete them all.';
	const typeOptions = { password: true };
	const saved = [
		textField(`${label} as Text`, `${key}s`, { typeOptions }),
		textField(`Changes to ${label} as Text`, `${key}Changes`, { typeOptions, default: '{}' }),
	];
	return [
		{ displayName: 'Use the Text', name: isOn, type: 'hidden', default: true },
		...saved.flatMap((field): INodeProperties[] => [
			{ ...field, type: 'hidden', displayOptions: { hide } },
			{ ...field, hint, displayOptions: { hide: { ...hide, [field.name]: EMPTY } } },
		]),
	];
}
