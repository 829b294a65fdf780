// The tables of Codex's config.toml, which become JSON entries:
//   [mcp_servers.notes]
//   url = "https://example.com/mcp"
//   bearer_token_env_var = "TOKEN"
import { TomlError, parse } from 'smol-toml';
import { type JsonObject, isObject } from '../util';
import { type JsonNode, MAX_NESTING, parseLooseJson } from './looseJson';
import { TOML_TABLE, invalid, lineAt, linesOf, withPlainSpaces } from './text';

const FENCE = /^\s*(?:```|~~~)/;
/** In "C:\temp\new" the backslashes are meant as typed, as they are in pasted JSON. */
const RAW_PATH = /"([A-Za-z]:\\(?!\\)[^"'\n]*)"/g;

export function readCodexToml(text: string, field: string): JsonNode[] {
	const source = tablesIn(text);
	const servers = parseToml(source, field).mcp_servers;
	const start = source.search(TOML_TABLE);
	return Object.entries(isObject(servers) ? servers : {}).map(([name, entry]) => {
		const line = lineAt(source, Math.max(start, source.indexOf(`mcp_servers.${name}]`)));
		const where = `${field}, server "${name}", line ${line}`;
		const mcpServers = { [name]: isObject(entry) ? entryOf(entry, where) : entry };
		const json = JSON.stringify({ mcpServers }, (_, value: unknown) =>
			typeof value === 'bigint' ? String(value) : value,
		);
		return parseLooseJson(json, field, line);
	});
}

/** From each such table to the end of its code block. Other lines are emptied, so that numbers stay. */
function tablesIn(text: string): string {
	let isInside = false;
	const kept = linesOf(text).map((line) => {
		isInside = !FENCE.test(line.text) && (isInside || TOML_TABLE.test(line.text));
		if (!isInside) return '';
		const straight = line.text.includes('"') ? line.text : line.text.replace(/[“”„]/g, '"');
		return withPlainSpaces(straight).replace(RAW_PATH, "'$1'");
	});
	return kept.join('\n');
}

function parseToml(source: string, field: string): JsonObject {
	try {
		return parse(source, { integersAsBigInt: true, maxDepth: MAX_NESTING });
	} catch (error) {
		if (!(error instanceof TomlError)) throw error;
		// The library's further lines quote the text, keys and all.
		const reason = error.message.split('\n')[0].replace(/^.*?: /, '');
		throw invalid(
			`${field}, line ${error.line} cannot be read as Codex's settings (${reason}). Check its quotes and commas, and leave out any text below the block.`,
		);
	}
}

/** Codex takes some values from its own environment. Here they come from the credential's Variables. */
function entryOf(table: JsonObject, where: string): JsonObject {
	const { http_headers, env_http_headers, bearer_token_env_var, bearer_token, env_vars, ...entry } =
		table;
	const tableOf = (value: unknown): JsonObject => {
		if (value === undefined || isObject(value)) return value ?? {};
		throw invalid(`${where}: write variables and headers as { NAME = "value" }.`);
	};
	const variable = (name: unknown): string => `\${${String(name)}}`;
	const token = bearer_token_env_var === undefined ? bearer_token : variable(bearer_token_env_var);
	const forwarded = Array.isArray(env_vars) ? env_vars : [];
	const inherited = forwarded.map((name) => [String(name), variable(name)]);
	const env = { ...Object.fromEntries(inherited), ...tableOf(entry.env) };
	const headers = { ...tableOf(entry.headers), ...tableOf(http_headers) };
	for (const [name, source] of Object.entries(tableOf(env_http_headers)))
		headers[name] = variable(source);
	const values = [...Object.values(env), ...Object.values(headers), entry.args].flat();
	// 1.10 and 2026-01-01 have been read as a number and a date, and cannot be given back as typed.
	if (values.some((value) => typeof value === 'number' || value instanceof Date)) {
		throw invalid(`${where}: put each argument, variable and header in double quotes.`);
	}
	return { ...entry, env, headers, authorization_token: token };
}
