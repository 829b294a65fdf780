// Nodes of n8n-nodes-mcp, rewritten so that they give just what they gave before.
import { HEADERS, parseHeaders } from '../nodes/settings';
import { type JsonObject, isObject } from '../nodes/util';
import {
	MOVES,
	type MoveOptions,
	type Note,
	isLiteral,
	movedId,
	oldEntries,
	readsAs,
} from './credentials';

const OLD_TYPE = 'n8n-nodes-mcp.mcpClient';
const NEW_TYPE = 'n8n-nodes-mcp-toolkit.mcpClient';

/** The old defaults of fields that a model fills by default in this package's agent tool. */
const OLD_TOOL_DEFAULTS = new Map<unknown, JsonObject>([
	['executeTool', { toolName: '', toolParameters: '{}' }],
	['readResource', { resourceUri: '' }],
	['getPrompt', { promptName: '', promptArguments: '{}' }],
]);

function moveReferences(references: JsonObject, options: MoveOptions): JsonObject {
	return Object.fromEntries(
		Object.entries(references).map(([oldType, reference]) => {
			const type = MOVES.get(oldType)?.type;
			if (type === undefined || !isObject(reference)) return [type ?? oldType, reference];
			return [type, { ...reference, id: movedId(reference.id, options) }];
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

function moveNode(node: JsonObject, options: MoveOptions, note: Note): JsonObject {
	const isTool = node.type !== OLD_TYPE;
	const { credentials, parameters } = node;
	return {
		...node,
		type: isTool ? `${NEW_TYPE}Tool` : NEW_TYPE,
		// Only in version 1 can a tool find the model's values in its input item.
		typeVersion: isTool && /\$(?:json|input)\b/.test(JSON.stringify(parameters)) ? 1 : 2,
		parameters: moveParameters(isObject(parameters) ? parameters : {}, isTool, note),
		credentials: isObject(credentials) ? moveReferences(credentials, options) : credentials,
		// The old node handles only the first item. Without this, one call would become many.
		...(isTool ? {} : { executeOnce: true }),
	};
}

/** The workflow with this package's nodes, or nothing if it has none of the old package's. */
export function moveWorkflow(
	workflow: JsonObject,
	options: MoveOptions,
	note: Note,
): JsonObject | undefined {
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
			? moveNode(node, options, (text) => note(`Node "${node.name}": ${text}`))
			: node,
	);
	return { ...workflow, nodes: moved };
}
