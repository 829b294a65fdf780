// n8n can hide a field only as a whole, and shows no message from a test that passes. So a key in a
// field that must stay readable is met with a notice, which appears as soon as it is pasted.
import type { INodeProperties } from 'n8n-workflow';
import { editorOnlyField, notice } from './fields';

/** n8n takes a pattern without flags. */
const anyCase = (words: string): string =>
	words.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);

const NAME = anyCase(
	'(?:key|token|secret|password|passwd|pwd|pass|auth|authorization|cookie|credentials?|signature|jwt|_pat|_pin|_pw|[?&]sig)',
);
const SCHEME = anyCase('(?:bearer|basic)');
/** Not a reference such as ${KEY}, a README's placeholder, another option or a switch. */
const VALUE = `(?!${anyCase('your|true|false')}|${SCHEME}\\b|\\$[{(A-Za-z_]|\\.\\.)[\\w+/!#%*@$~^&(?|;.\\u00c0-\\u1fff\\u3040-\\ud7ff]`;
const QUOTE = `\\\\?["'“”]?`;

/** A long run of letters and digits, or a well-known start. */
const KEY_BY_SHAPE =
	'(?<![A-Za-z\\d])(?=[A-Za-z]{0,40}\\d)(?=\\d{0,40}[A-Za-z])[A-Za-z\\d]{20}|\\b(?:sk|pk|gh[pousr]|xox[a-z]|glpat)[_-]\\w';

const SIGNS_OF_A_KEY = [
	`${NAME}${QUOTE} {0,40}[:=] {0,40}${QUOTE}${VALUE}`,
	`--[\\w-]{0,30}${NAME}${QUOTE},?\\s{1,40}${QUOTE}${VALUE}`,
	`${SCHEME} ${VALUE}`,
	// A login in a URL
	`://[^\\s/:@]{0,100}:${VALUE}[^\\s/@]{0,200}@`,
	KEY_BY_SHAPE,
	'[\\da-f]{8}(?:-[\\da-f]{4}){3}-[\\da-f]{12}',
];

/** A secret need not look like one, so any value that is typed for a variable or header counts. */
const SETS_A_VALUE = [
	`(?:env|environment|headers)["'“”]?\\s{0,40}[:=\\]](?:[^}]|\\}["'”]){0,2000}?(?:["'”] ?:|=) {0,40}["'“]${VALUE}`,
	`(?:^|[\\s"'“])(?:-e|--env|-H|--header)["'”]?,?[\\s=]{1,40}${QUOTE}[\\w-]{1,100}[:=] ?${QUOTE}${VALUE}`,
];

const holdsAny = (signs: string[]): string => `^(?=[^]*?(?:${signs.join('|')}))`;
const holdsNone = (signs: string[]): string => `^(?![^]*?(?:${signs.join('|')}))`;

/** A notice that follows what a field holds. Needs `editorOnlyField` in the same credential. */
function noticeOn(
	field: INodeProperties,
	kind: string,
	hiddenBy: string[],
	displayName: string,
): INodeProperties {
	return {
		...notice(`${field.name}${kind}Notice`, displayName),
		displayOptions: {
			show: { [editorOnlyField.name]: [{ _cnd: { exists: true } }], ...field.displayOptions?.show },
			// As `hide`, because `show` lets every expression through.
			hide: {
				...field.displayOptions?.hide,
				[field.name]: hiddenBy.map((regex) => ({ _cnd: { regex } })),
			},
		},
	};
}

/** n8n draws all notices alike, and strips bold type from them. */
const warning: typeof noticeOn = (field, kind, hiddenBy, text) =>
	noticeOn(field, kind, hiddenBy, `⚠️ WARNING: ${field.displayName} ${text}`);

/** The editor shows "Referenced node doesn't exist" under such an expression, and runs no test. */
export function withExpressionNotice(field: INodeProperties): INodeProperties[] {
	const text = `${field.displayName} gets its value only while a workflow runs, so n8n cannot show or test it here. Save the credential in spite of any error above, and run the workflow to try it.`;
	const readsTheRun = '^=[^]*\\$(?:\\(|json|input|node)';
	return [field, noticeOn(field, 'Expression', [`^(?!${readsTheRun})`], text)];
}

/** The field, below a warning that shows while it seems to hold a key. */
export function watched(field: INodeProperties, remedy: string): INodeProperties[] {
	const text = `seems to hold a key or password. It stays readable to everyone who can open this credential. ${remedy}`;
	return [warning(field, 'Key', [holdsNone(SIGNS_OF_A_KEY)], text), ...withExpressionNotice(field)];
}

/** For fields that can also set variables and headers. */
export function watchedSettings(remedy: string, ...fields: INodeProperties[]): INodeProperties[] {
	const text = `sets a variable or header, whose value stays readable to everyone who can open this credential. Is that value a secret? ${remedy}`;
	const hiddenBy = [holdsNone(SETS_A_VALUE), holdsAny(SIGNS_OF_A_KEY)];
	return fields.flatMap((one) => [warning(one, 'Value', hiddenBy, text), ...watched(one, remedy)]);
}

export function watchedName(field: INodeProperties): INodeProperties[] {
	const text =
		'holds more than a name, and stays readable. Move the value to the hidden field below.';
	return [warning(field, 'Key', [holdsNone(['\\S[\\s=:]+\\S', KEY_BY_SHAPE])], text), field];
}
