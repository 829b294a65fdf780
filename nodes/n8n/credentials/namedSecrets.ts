import {
	mergeHeaders,
	parseEnvironment,
	parseHeaders,
	refuseLeftover,
	toEnvironment,
	toHeaders,
} from '../../settings';
import { Fault, type JsonObject } from '../../util';
import {
	HEADERS,
	type SecretList,
	asText,
	keepLabel,
	keepName,
	rowsOf,
	secretIn,
} from './secretLists';

type Values = Record<string, string>;
type Parse = (text: string, field: string) => Values;

/** The list and its changes, as release 0.1.0 saved them. The editor shows neither. */
function savedEarlier(list: SecretList, data: JsonObject, parse: Parse): [Values, Values] {
	// n8n hands over a field that holds an expression even where it is switched off.
	if (data[keepName(list)] === false) return [{}, {}];
	// Most credentials hold only the defaults here, and are read for every call.
	const read = (key: string, label: string): Values => {
		const text = asText(data[key]);
		return text === '' || text === '{}' ? {} : parse(text, label);
	};
	try {
		return [
			read(list.earlier.text, list.label),
			read(list.earlier.changes, `Changes to ${list.label} Saved Earlier`),
		];
	} catch (error) {
		if (!(error instanceof Fault)) throw error;
		throw error.reworded(
			`${error.message} To enter the list anew, turn off "${keepLabel(list)}" and give each entry a row under ${list.label}.`,
		);
	}
}

/** A row replaces the earlier entry of its name; with an empty value, it removes that entry. */
function withRows(earlier: Values, rows: Values, fold = (name: string) => name): Values {
	const had = new Set(Object.keys(earlier).map(fold));
	const given = new Set(Object.keys(rows).map(fold));
	return Object.fromEntries([
		...Object.entries(earlier).filter(([name]) => !given.has(fold(name))),
		...Object.entries(rows).filter(([name, value]) => value !== '' || !had.has(fold(name))),
	]);
}

function checked(values: Values, label: string): Values {
	for (const [name, value] of Object.entries(values)) refuseLeftover(value, `${label}: ${name}`);
	return values;
}

export function variablesIn(list: SecretList, data: JsonObject): Values {
	const [text, changes] = savedEarlier(list, data, parseEnvironment);
	const rows = toEnvironment(rowsOf(list, data), list.label);
	return checked(withRows({ ...text, ...changes }, rows), list.label);
}

export function headersIn(data: JsonObject): Values {
	const earlier = mergeHeaders(...savedEarlier(HEADERS, data, parseHeaders));
	const rows = rowsOf(HEADERS, data);
	const token = bearerHeader(data);
	const rival = token && rows.find(({ name, value }) => /^authorization$/i.test(name) && value);
	if (rival) {
		throw new Fault(
			'invalid-settings',
			`Bearer Token and ${rival.label} both set Authorization. Empty one of them.`,
		);
	}
	const given = mergeHeaders(toHeaders(rows, HEADERS.label), token ?? {});
	return checked(
		withRows(earlier, given, (name) => name.toLowerCase()),
		HEADERS.label,
	);
}

function bearerHeader(data: JsonObject): Values | undefined {
	const field = 'Bearer Token';
	const typed = secretIn(data.bearerToken, field);
	if (typed === '') return undefined;
	// It is often copied with the rest of its line. No token holds a quote or ends in a comma.
	const token = typed
		.replace(/["'“”]|,$/g, '')
		.replace(/^(?:authorization[:=]\s*)?(?:bearer(?:\s+|$))?/i, '');
	if (token === '') {
		throw new Fault('invalid-settings', `${field} holds no token. Enter what follows "Bearer".`);
	}
	refuseLeftover(token, field);
	if (/\s/.test(token)) {
		throw new Fault(
			'invalid-settings',
			`${field} holds a space. Enter the token alone; any other header goes under Headers.`,
		);
	}
	return toHeaders([{ name: 'Authorization', value: `Bearer ${token}` }], field);
}
