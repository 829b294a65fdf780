// Credentials and nodes of n8n-nodes-mcp 0.1.37, rewritten so that the server gets just what it got
// before, and the workflow too. docs/moving-over.md lists each change.
import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import {
	ENVIRONMENT,
	HEADERS,
	MAX_ROWS,
	type SecretList,
	parseHeaders,
	splitArguments,
	rowsOf,
	withTextList,
} from '../nodes/settings';
import { type JsonObject, isObject } from '../nodes/util';

/** Tells the user something to check. It never quotes a value, as that may be a secret. */
type Note = (text: string) => void;
/** Nothing where the entry holds nothing of the old package's. */
type Moved = JsonObject | undefined;

/** n8n does not save a value that is at its default, so the old defaults are written out. */
const MOVES = new Map<unknown, { type: string; defaults: JsonObject }>([
	['mcpClientApi', { type: 'mcpToolkitStdioApi', defaults: { timeout: 600_000 } }],
	[
		'mcpClientHttpApi',
		{ type: 'mcpToolkitHttpApi', defaults: { httpStreamUrl: 'http://localhost:3001/stream' } },
	],
	[
		'mcpClientSseApi',
		{ type: 'mcpToolkitSseApi', defaults: { sseUrl: 'http://localhost:3001/sse' } },
	],
]);

function readsAs(expected: unknown, read: () => unknown): boolean {
	try {
		return isDeepStrictEqual(read(), expected);
	} catch {
		return false;
	}
}

function isLiteral(value: unknown, label: string, note: Note): value is string {
	if (typeof value !== 'string' || value === '') return false;
	if (!value.startsWith('=')) return true;
	note(`${label} is an expression and was left as it is. Check that its result is read as before.`);
	return false;
}

/** The old package splits at every single space, and knows no quotes. */
function keepArguments(value: unknown, note: Note): unknown {
	if (!isLiteral(value, 'Arguments', note)) return value;
	const words = value.split(' ');
	if (readsAs(words, () => splitArguments(value))) return value;
	note(
		'Arguments is now a JSON list of what the server got before, with any quotes and empty arguments.',
	);
	return JSON.stringify(words);
}

/** The old package reads one NAME=value a line, with any commas and quotes, and skips other lines. */
function oldEntries(list: SecretList, text: string, note: Note): Record<string, string> {
	const lines = text.split('\n').filter((line) => line.trim() !== '');
	const entries = lines.flatMap((line) => {
		const [name, value] = line.split(/=(.*)/s, 2).map((part) => part.trim());
		const data = { [`${list.key}s`]: JSON.stringify({ [name]: value }) };
		return readsAs([value], () => withTextList(list, data, []).map((row) => row.value))
			? [[name, value]]
			: [];
	});
	const unused = lines.length - entries.length;
	if (unused > 0) note(`${list.label}: lines left out for lack of a usable NAME=value: ${unused}.`);
	return Object.fromEntries(entries);
}

/** The list as rows or, where rows cannot hold it unchanged, as JSON text. */
function keepList(list: SecretList, text: unknown, note: Note): JsonObject {
	if (!isLiteral(text, list.label, note)) return text ? { [`${list.key}s`]: text } : {};
	const entries = Object.entries(oldEntries(list, text, note));
	const rows: JsonObject = { [`${list.key}Count`]: String(entries.length) };
	entries.forEach(([name, value], at) => {
		rows[`${list.key}Name${at + 1}`] = name;
		rows[`${list.key}Value${at + 1}`] = value;
	});
	// n8n would run a value that starts with "=" as an expression.
	const hasExpression = entries.some(([, value]) => value.startsWith('='));
	const read = (): unknown => rowsOf(list, rows).map(({ name, value }) => [name, value]);
	if (!hasExpression && readsAs(entries, read)) return rows;
	note(`${list.label} does not fit into ${MAX_ROWS} rows of one value each, so it stays one text.`);
	return { [`${list.key}s`]: JSON.stringify(Object.fromEntries(entries)) };
}

function moveData(old: JsonObject, note: Note): JsonObject {
	const { args, environments, headers, messagesPostEndpoint, ...data } = old;
	if (messagesPostEndpoint) note('Messages Post Endpoint had no effect, and was left out.');
	const lists = {
		...keepList(ENVIRONMENT, environments, note),
		...keepList(HEADERS, headers, note),
	};
	return { ...data, args: keepArguments(args, note), ...lists };
}

/**
 * n8n's import replaces the credential of the same ID, which would break every workflow that has
 * not moved yet. The new ID follows from the old, so files that are rewritten apart still agree.
 */
function movedId(id: unknown, keepIds: boolean): unknown {
	if (keepIds || (typeof id !== 'string' && typeof id !== 'number') || id === '') return id;
	return createHash('sha256').update(`mcp-toolkit:${id}`).digest('hex').slice(0, 16);
}

export function moveCredential(credential: JsonObject, keepIds: boolean, note: Note): Moved {
	const move = MOVES.get(credential.type);
	if (!move) return undefined;
	const { data } = credential;
	if (!isObject(data)) {
		note(
			`Its data is encrypted or missing, so only its type was changed. Export it with --decrypted to carry everything, or check its arguments, variables, headers and Messages URL after the import, and enter the old default: ${JSON.stringify(move.defaults)}.`,
		);
	}
	return {
		...credential,
		id: movedId(credential.id, keepIds),
		type: move.type,
		data: isObject(data) ? { ...move.defaults, ...moveData(data, note) } : data,
		// It ties the old ID to its projects.
		shared: keepIds ? credential.shared : undefined,
	};
}

const OLD_TYPE = 'n8n-nodes-mcp.mcpClient';
const NEW_TYPE = 'n8n-nodes-mcp-toolkit.mcpClient';

/** The old defaults of fields that a model fills by default in this package's agent tool. */
const OLD_TOOL_DEFAULTS = new Map<unknown, JsonObject>([
	['executeTool', { toolName: '', toolParameters: '{}' }],
	['readResource', { resourceUri: '' }],
	['getPrompt', { promptName: '', promptArguments: '{}' }],
]);

function moveReferences(references: JsonObject, keepIds: boolean): JsonObject {
	return Object.fromEntries(
		Object.entries(references).map(([oldType, reference]) => {
			const type = MOVES.get(oldType)?.type;
			if (type === undefined || !isObject(reference)) return [type ?? oldType, reference];
			return [type, { ...reference, id: movedId(reference.id, keepIds) }];
		}),
	);
}

function keepHeaders(text: unknown, note: Note): unknown {
	const label = 'Headers Override';
	if (!isLiteral(text, label, note)) return text;
	const headers = oldEntries({ ...HEADERS, label }, text, note);
	return readsAs(headers, () => parseHeaders(text, label)) ? text : JSON.stringify(headers);
}

function moveParameters(old: JsonObject, isTool: boolean, note: Note): JsonObject {
	if (String(old.connectionType).startsWith('=')) {
		note('Connection Type cannot be an expression any more. Choose one in the node.');
	}
	if (old.uriOverride) {
		note(
			"If URI Override leads to another host or port than the credential's URL, the credential's headers are no longer sent there.",
		);
	}
	if (isTool && /\$(?:json|input)\b/.test(JSON.stringify(old))) {
		note(
			"$json and $input now hold the agent's input item. For a value from the model, write $fromAI('name').",
		);
	}
	const { descriptionType, toolDescription, headersOverride, ...parameters } = old;
	return {
		// Version 2 has other defaults for the output, and for the instructions that a model gets.
		...(isTool ? OLD_TOOL_DEFAULTS.get(old.operation) : { output: 'result' }),
		...parameters,
		options:
			isTool && (old.operation ?? 'listTools') === 'listTools'
				? { serverInstructions: false }
				: undefined,
		headersOverride: keepHeaders(headersOverride, note),
		toolDescription: descriptionType === 'auto' ? undefined : toolDescription,
	};
}

function isOldNode(node: unknown): node is JsonObject {
	return isObject(node) && (node.type === OLD_TYPE || node.type === `${OLD_TYPE}Tool`);
}

function moveNode(node: JsonObject, keepIds: boolean, note: Note): JsonObject {
	const isTool = node.type !== OLD_TYPE;
	const { credentials, parameters } = node;
	return {
		...node,
		type: isTool ? `${NEW_TYPE}Tool` : NEW_TYPE,
		typeVersion: 2,
		parameters: moveParameters(isObject(parameters) ? parameters : {}, isTool, note),
		credentials: isObject(credentials) ? moveReferences(credentials, keepIds) : credentials,
		// The old node handles only the first item. Without this, one call would become many.
		...(isTool ? {} : { executeOnce: true }),
	};
}

export function moveWorkflow(workflow: JsonObject, keepIds: boolean, note: Note): Moved {
	const nodes: unknown[] = Array.isArray(workflow.nodes) ? workflow.nodes : [];
	for (const node of nodes.filter(isObject)) {
		// Such as the old node under another name: from a fork, or from n8n's folder of custom nodes.
		const types = isObject(node.credentials) ? Object.keys(node.credentials) : [];
		if (types.some((type) => MOVES.has(type)) && !String(node.type).startsWith(OLD_TYPE)) {
			note(
				`Node "${node.name}" uses an old credential, but its type is ${node.type}, so it was left. It loses that credential if you import with --keep-ids.`,
			);
		}
		if (JSON.stringify(node.parameters)?.includes(OLD_TYPE)) {
			note(`Node "${node.name}" names the old node type in a parameter. Change that by hand.`);
		}
	}
	if (!nodes.some(isOldNode)) return undefined;
	const moved = nodes.map((node) =>
		isOldNode(node)
			? moveNode(node, keepIds, (text) => note(`Node "${node.name}": ${text}`))
			: node,
	);
	return { ...workflow, nodes: moved };
}
