// n8n can hide a field only as a whole, and shows no message from a test that passes. So a key in a
// field that must stay readable is met with a notice, which appears as soon as it is pasted.
import type { INodeProperties } from 'n8n-workflow';
import { editorOnlyField, notice } from './fields';

/** n8n takes a pattern without flags. */
const anyCase = (words: string): string =>
	words.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);

const SCHEME = anyCase('(?:bearer|basic)');
/** Not a reference such as ${KEY}, a README's placeholder, another option or a switch. */
const VALUE = `(?!${anyCase('your|true|false')}|${SCHEME}\\b|\\$[{(A-Za-z_]|\\.\\.)[\\w+/!#%*@$~^&(?|;.\\u00c0-\\u1fff\\u3040-\\ud7ff]`;
const QUOTE = `\\\\?["'“”]?`;

/** NAME=value, "NAME": "value" or --name value, for a name that ends in one of these words. */
function afterName(words: string): string {
	const name = `(?:${anyCase(words)})${QUOTE}`;
	const option = `--[\\w-]{0,30}${name},?\\s{1,40}${QUOTE}(?:-(?=\\w{0,40}\\d))?`;
	return `(?:${name} {0,40}[:=] {0,40}${QUOTE}-{0,9}|${option})${VALUE}`;
}

/** A long run of letters and digits, or a well-known start. */
const KEY_BY_SHAPE =
	'(?<![A-Za-z\\d])(?=[A-Za-z]{0,40}\\d)(?=\\d{0,40}[A-Za-z])[A-Za-z\\d]{20}|\\b(?:sk|pk|gh[pousr]|xox[a-z]|glpat)[_-]\\w';
const UUID = '[\\da-f]{8}(?:-[\\da-f]{4}){3}-[\\da-f]{12}';

/** Letters and digits as no word mixes them: a1b2, abc1234, Xy7 or aBcDeF. */
const JUMBLE =
	'\\d[A-Za-z]{1,9}\\d|[A-Za-z]\\d{4}|[A-Z][\\w-]{0,9}\\d|(?:[a-z][A-Z]{1,9}[a-z]?){3}';
const IN_PATH = `://[^\\s"'?]{1,200}/(?:(?:key|token|secret)/${VALUE}|(?=[\\w=-]{10})[\\w-]{0,60}(?:${JUMBLE}))`;

/** A notice cannot quote a field. So each place has a notice of its own, and the first that fits shows. */
const PLACES_OF_A_KEY = [
	...['PASSWORD', 'SECRET', 'TOKEN', 'KEY'].map((word) => ({
		place: `after a name that ends in ${word}`,
		sign: afterName(word.toLowerCase()),
	})),
	{ place: 'after "Bearer" or "Basic"', sign: `${SCHEME} ${VALUE}` },
	{
		place: 'after a name such as PASS, AUTH or COOKIE',
		sign: afterName(
			'passwd|pwd|pass|auth|authorization|cookie|credentials?|signature|jwt|_pat|_pin|_pw|[?&]sig',
		),
	},
	{ place: 'before the @ of a URL', sign: `://[^\\s/:@]{0,100}:-?${VALUE}[^\\s/@]{0,200}@` },
	{ place: 'in the path of a URL', sign: IN_PATH },
	{ place: 'as a run of letters and digits', sign: `${KEY_BY_SHAPE}|${UUID}` },
];
const SIGNS_OF_A_KEY = PLACES_OF_A_KEY.map(({ sign }) => sign);

/** How the name of a plain setting ends, and how a plain value starts: a number, a path or a URL. */
const SETTING = anyCase(
	'level|env|mode|debug|host|port|region|tz|zone|lang|locale|dir|path|format|encoding|version|model|transport|name|user|email|type|accept',
);
const NO_SETTING = `(?<!(?:${SETTING})["'”]? ?)`;
const UNKNOWN_VALUE = `(?!\\d{1,6}\\b|[~.]?/|[A-Z]:|https?:)-?${VALUE}`;

/** A secret need not look like one, so any other value of a variable or header counts. */
const SETS_A_VALUE = [
	`(?:env|environment|headers)["'“”]?\\s{0,40}[:=\\]](?:[^}]|\\}["'”]){0,2000}?${NO_SETTING}(?:["'”] ?:|=) {0,40}["'“]${UNKNOWN_VALUE}`,
	`(?:^|[\\s"'“])(?:-e|--env|-H|--header)["'”]?,?[\\s=]{1,40}${QUOTE}[\\w-]{1,100}${NO_SETTING}[:=] ?${QUOTE}${UNKNOWN_VALUE}`,
];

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
	const warnings = PLACES_OF_A_KEY.map(({ place, sign }, index) => {
		const text = `seems to hold a key or password, ${place}. Everyone who can open this credential can read it. ${remedy}`;
		const earlier = SIGNS_OF_A_KEY.slice(0, index);
		return warning(field, `Key${index}`, [holdsNone([sign]), ...earlier], text);
	});
	return [...warnings, ...withExpressionNotice(field)];
}

/** For fields that can also set variables and headers. */
export function watchedSettings(remedy: string, ...fields: INodeProperties[]): INodeProperties[] {
	const text = `sets a variable or header, whose value stays readable to everyone who can open this credential. Is that value a secret? ${remedy}`;
	const hiddenBy = [holdsNone(SETS_A_VALUE), ...SIGNS_OF_A_KEY];
	return fields.flatMap((one) => [warning(one, 'Value', hiddenBy, text), ...watched(one, remedy)]);
}

export function watchedName(field: INodeProperties): INodeProperties[] {
	const text =
		'holds more than a name, and stays readable. Move the value to the hidden field below.';
	return [warning(field, 'Key', [holdsNone(['\\S[\\s=:]+\\S', KEY_BY_SHAPE])], text), field];
}
