// n8n can hide a field only as a whole, and shows no message from a test that passes. So a key in a
// field that must stay readable is met with a notice, which appears as soon as it is pasted.
import type { INodeProperties } from 'n8n-workflow';

/** n8n takes a pattern without flags. */
const anyCase = (words: string): string =>
	words.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);

const NAME = anyCase(
	'(?:key|token|secret|password|passwd|pwd|pass|auth|authorization|cookie|credentials?|signature|jwt|_pat|_pin|_pw|[?&]sig)',
);
const SCHEME = anyCase('(?:bearer|basic)');
/** Not a reference such as ${KEY}, a README's placeholder, another option or a switch. */
const VALUE = `(?!${anyCase('your|true|false')}|${SCHEME}\\b)[\\w+/!#%*@]`;
const QUOTE = `["'“”]?`;

/** A long run of letters and digits, or a well-known start. */
const KEY_BY_SHAPE =
	'(?<![A-Za-z\\d])(?=[A-Za-z]{0,40}\\d)(?=\\d{0,40}[A-Za-z])[A-Za-z\\d]{20}|\\b(?:sk|pk|gh[pousr]|xox[a-z]|glpat)[_-]\\w';

const SIGNS_OF_A_KEY = [
	`${NAME}${QUOTE} ?[:=] ?${QUOTE}${VALUE}`,
	`--[\\w-]{0,30}${NAME}${QUOTE},?\\s{1,40}${QUOTE}${VALUE}`,
	`${SCHEME} ${VALUE}`,
	// A login in a URL
	`://[^\\s/:@]{0,100}:${VALUE}[^\\s/@]{0,200}@`,
	KEY_BY_SHAPE,
	'[\\da-f]{8}(?:-[\\da-f]{4}){3}-[\\da-f]{12}',
];

/**
 * The editor gives this a value, and n8n's server never does. It keeps the patterns from running at
 * each use of the credential, where n8n would fail the run if a busy machine took 250 ms over one.
 */
export const editorOnlyField: INodeProperties = {
	displayName: 'In the Editor',
	name: 'inEditor',
	type: 'collection',
	options: [],
	default: {},
	displayOptions: { show: { '@tool': [true] } },
};

/** Goes right above the field that it watches. Needs `editorOnlyField` in the same credential. */
function warningAbove(field: INodeProperties, signs: string[], text: string): INodeProperties[] {
	const holdsNone = `^(?![^]*?(?:${signs.join('|')}))`;
	const warning: INodeProperties = {
		displayName: `<b>Warning: ${field.displayName} ${text}`,
		name: `${field.name}KeyNotice`,
		type: 'notice',
		default: '',
		displayOptions: {
			show: { [editorOnlyField.name]: [{ _cnd: { exists: true } }], ...field.displayOptions?.show },
			// As `hide`, because `show` lets every expression through.
			hide: { [field.name]: [{ _cnd: { regex: holdsNone } }] },
		},
	};
	return [warning, field];
}

export function watched(field: INodeProperties, remedy: string): INodeProperties[] {
	const text = `seems to hold a key or password.</b> It stays readable to everyone who can open this credential. ${remedy}`;
	return warningAbove(field, SIGNS_OF_A_KEY, text);
}

export function watchedName(field: INodeProperties): INodeProperties[] {
	const text =
		'holds more than a name, and stays readable.</b> Move the value to the hidden field below.';
	return warningAbove(field, ['\\S[\\s=:]+\\S', KEY_BY_SHAPE], text);
}
