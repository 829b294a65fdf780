// Finds the secrets in a server's settings.
import { unescape } from 'node:querystring';
import type { ServerAddress } from '../settings';
import { isObject, parseJson } from '../util';
import { LONG_SECRET, type Secret, distinct, textOf } from './mask';

const SECRET_NAME =
	/(?:key|token|secret|pass|pwd|auth|authorization|credentials?|cookie|signature|bearer|jwt|(?:^|[_.-])(?:pat|pin|pw|sig))(?:[_-]?(?:\d{1,3}|value))?$|secret|passw|passphrase/i;
const SWITCH = /^(?:true|false|yes|no|on|off|none|null|[01])?$/i;
const ORDINARY =
	/^(?:.{1,3}|[a-z]{4,5}|\d{4,5}|v?\d{1,3}(?:\.\d{1,3}){1,2}|[a-z]{2}[-_][a-z]{2}(?:\.utf-?8)?|[a-z]{2}-[a-z]{4,9}-\d|utf-8|127\.0\.0\.1|0\.0\.0\.0|(?:application|text)\/[a-z-]{1,20}|production|development|staging|testing|sandbox|default|localhost|postgres|enabled|disabled|verbose|warning|silent|critical|public|private|readonly|read-only|stdout|stderr|server|client|remote)$/i;
/** Hiding these would garble the schema that an error quotes, and the words around it. */
const SCHEMA_WORD =
	/^(?:string|number|integer|boolean|object|properties|required|description|format|pattern|minimum|maximum|schema|arguments|markdown)$/;
/** Such as `X-MCP-Tools: list_issues`. Every list of tools shows these names anyway. */
const TOOL_LIST = { name: /tool(?:set)?s$/i, value: /^[a-z_.,*\s-]+$/ };
/** A setting such as `issues` is also a part of names, such as `list_issues`. */
const PLAIN_WORDS = /^[a-z_-]{4,20}$/;
const ASSIGNMENT =
	/(?<![\w.-])([\w.-]+)["']?\s?[=:]\s?(?:"([^"]*)"|'([^']*)'|([^\s;&,"'/=:][^\s;&,"']*))/g;

/** A folder, an address or an email address. A key inside one is found by itself. */
const LOCATION = /^(?:[~.]?\/|[A-Za-z]:\\|[a-z+]+:\/\/)|^[\w.+@-]+\.[a-z]{2,6}(?::\d+)?$/;
const SHORTEST_UNNAMED_KEY = 12;

function asSetting(value: string, name = ''): Secret {
	const isWord = PLAIN_WORDS.test(value);
	const isSetting = isWord || LOCATION.test(value) || /[_-]ids?$/i.test(name);
	return isSetting || value.length < SHORTEST_UNNAMED_KEY ? { setting: value, isWord } : value;
}

/**
 * The secrets to hide in a tool's result. A setting, such as a project or a folder, is part of the
 * data that a model works on, and so is a password that is an everyday word.
 */
export function keysAmong(secrets: Secret[]): Secret[] {
	return secrets
		.filter((secret) => typeof secret === 'string' && !ORDINARY.test(secret))
		.map((key) => ({ setting: textOf(key), isWord: PLAIN_WORDS.test(textOf(key)) }));
}

/** Everything in an address that must not reach a log, an error or a model. */
export function secretsOf(address: ServerAddress): Secret[] {
	if (address.kind === 'command') {
		return distinct([...secretsOfVariables(address.env), ...secretsOfArguments(address.args)]);
	}
	const urls = [address.url, address.messagesUrl ?? ''];
	return distinct([...secretsOfVariables(address.headers), ...urls.flatMap(secretsOfUrl)]);
}

export function isSecretName(name: string): boolean {
	return SECRET_NAME.test(name);
}

/** Every value but the short, ordinary ones. Under a name such as API_TOKEN, those count too. */
export function secretsOfVariables(variables: Record<string, string>): Secret[] {
	return distinct(
		Object.entries(variables).flatMap(([name, value]) => secretsOfValue(name, value)),
	);
}

function secretsOfValue(name: string, value: string): Secret[] {
	if (!isSecret(name, value.trim())) return [];
	const cookies = /cookie/i.test(name) ? value.split(';').flatMap(secretsOfPair) : [];
	const afterScheme = /auth/i.test(name) ? (/^\w+ +(\S+)$/.exec(value.trim())?.slice(1) ?? []) : [];
	const secrets = [
		asSetting(value.trim(), name),
		...afterScheme,
		...cookies,
		...secretsInside(value),
		...secretsOfJson(value),
	];
	return SECRET_NAME.test(name) ? secrets.map(textOf) : secrets;
}

/** A program prints JSON that it has parsed in a form of its own, so each member counts alone. */
function secretsOfJson(text: string): Secret[] {
	const json = parseJson(text);
	return Object.entries(isObject(json) ? json : {}).flatMap(([name, value]) =>
		typeof value === 'string' ? secretsOfValue(name, value) : [],
	);
}

function isSecret(name: string, value: string): boolean {
	const namesTools = TOOL_LIST.name.test(name) && TOOL_LIST.value.test(value);
	return (
		!SWITCH.test(value) &&
		(SECRET_NAME.test(name) || !(ORDINARY.test(value) || SCHEMA_WORD.test(value) || namesTools))
	);
}

function secretsOfPair(pair: string): Secret[] {
	const at = pair.indexOf('=');
	const [name, value] = [pair.slice(0, Math.max(at, 0)), pair.slice(at + 1).trim()];
	if (!isSecret(name, value)) return [];
	return [SECRET_NAME.test(name) ? value : asSetting(value, name)];
}

/** The parts of a value that a server may quote alone: a token, a password, a line of a key. */
function secretsInside(text: string): Secret[] {
	const tokens = [...text.matchAll(/\b(bearer|basic|^token|^api-?key) +([^\s"',]+)/gi)].flatMap(
		([, scheme, token]) => [token, ...(/basic/i.test(scheme) ? secretsOfBasic(token) : [])],
	);
	const assigned = [...`${text}\n${text.replaceAll('\\"', '"')}`.matchAll(ASSIGNMENT)]
		.map(([, name, ...values]) => ({ name, value: values.join('') }))
		.filter(({ name, value }) => SECRET_NAME.test(name) && !SWITCH.test(value))
		.map(({ value }) => value)
		.filter((value) => !/^(?:bearer|basic|token)$/i.test(value));
	const urls = text.match(/:\/\/[^\s"']+/g) ?? [];
	const password = /^[\w.-]+:([^/\s]\S*)@(?:tcp|unix)\(/.exec(text)?.slice(1) ?? [];
	const lines = text.includes('\n') ? text.split('\n').map((line) => line.trim()) : [];
	return [
		...tokens,
		...assigned,
		...password,
		...urls.flatMap(secretsOfUrl),
		...lines.filter((line) => line.length >= 2 * LONG_SECRET),
	];
}

function secretsOfBasic(token: string): Secret[] {
	const login = Buffer.from(token, 'base64').toString();
	const at = login.indexOf(':');
	return at === -1 ? [] : secretsOfLogin(login.slice(0, at), login.slice(at + 1));
}

/** With no password, the user name is the key. */
function secretsOfLogin(user: string, password: string): Secret[] {
	const login = `${user}:${password}`;
	const name =
		(password === '' && !/^(?:git|root|postgres)$/.test(user)) || isSecret('', user) ? [user] : [];
	const names = password === '' ? name : name.map((one) => asSetting(one));
	return [...names, password, password && login, Buffer.from(login).toString('base64')];
}

/** Reads by hand, because a DSN is often no valid URL: several hosts, or # in its password. */
function secretsOfUrl(url: string): Secret[] {
	const rest = url.replace(/^[^/]*\/\//, '');
	const login = /^([^:/?#]*)(?::(?!\d+[/?])([^]*?))?@(?=[^@/?]*(?:[/?]|$))/.exec(rest);
	const [user, password] = [login?.[1] ?? '', login?.[2] ?? ''];
	const [path, ...query] = rest.slice(login?.[0].length ?? 0).split(/[?&#]/);
	const values = query.flatMap(secretsOfPair);
	// Hosted servers often put the key in the path.
	const keys = path
		.split('/')
		.slice(1)
		.flatMap((segment) => {
			const pieces = segment.split(/[;:.]/).filter(looksLikeKey);
			return pieces.length > 0 ? [segment, ...pieces] : [];
		});
	return [
		...(login ? [password, ...secretsOfLogin(unescape(user), unescape(password))] : []),
		...values.flatMap((value): Secret[] => {
			const text = textOf(value);
			const forms = [text, unescape(text), unescape(text.replaceAll('+', ' '))];
			return typeof value === 'string' ? forms : forms.map((setting) => ({ ...value, setting }));
		}),
		...keys,
	];
}

function looksLikeKey(text: string): boolean {
	return /^[\w=%-]{16,}$/.test(text) && /\d|[a-z][A-Z]/.test(text);
}

function secretsOfArguments(args: string[]): Secret[] {
	return args.flatMap((argument, index) => {
		const inline = /^(--?[\w.-]+)[= ](.*)$/s.exec(argument);
		const [option, value] = inline ? [inline[1], inline[2]] : [args[index - 1] ?? '', argument];
		const named = /^([\w.-]+)\s?[:=](?!\/\/)(.*)$/s.exec(value);
		if (named && (/^(?:-H|-e|--env|--headers?)$/.test(option) || SECRET_NAME.test(named[1]))) {
			return [...secretsOfValue(named[1], named[2]), ...secretsOfOption(option, value)];
		}
		return [...secretsOfOption(option, value), ...secretsInside(value)];
	});
}

function secretsOfOption(option: string, value: string): Secret[] {
	if (/^(?:-u|--user)$/.test(option) && /^\D[^:]*:./.test(value))
		return [value.slice(value.indexOf(':') + 1)];
	const takesSecret = /^(?!--no-)-[\w.-]+$/.test(option) && SECRET_NAME.test(option);
	if (takesSecret && !/^--?[a-z-]+$/.test(value)) return secretsOfValue(option, value);
	return /^(?:sk|pk|rk|gh[pousr]|github_pat|xox[a-z]|glpat|sbp)[_-][\w-]{16,}$/.test(value)
		? [value]
		: [];
}
