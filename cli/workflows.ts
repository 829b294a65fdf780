import { type JsonObject, isObject } from '../nodes/util';
import { type MoveOptions, movedCredentialType, movedId } from './credentials';
import { type Note, keepHeaders } from './oldSettings';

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
			const type = movedCredentialType(oldType);
			if (type === undefined) return [oldType, reference];
			if (!isObject(reference)) return [type, reference];
			return [type, { ...reference, id: movedId(reference.id, options) }];
		}),
	);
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
		...(isTool ? OLD_TOOL_DEFAULTS.get(old.operation) : undefined),
		...parameters,
		headersOverride: keepHeaders(headersOverride, 'Headers Override', note),
		toolDescription: descriptionType === 'auto' ? undefined : toolDescription,
	};
}

function isOldNode(node: unknown): node is JsonObject {
	return isObject(node) && (node.type === OLD_TYPE || node.type === `${OLD_TYPE}Tool`);
}

/** Such as the old node under another name: from a fork, or from n8n's folder of custom nodes. */
function staysOnOldCredential(node: JsonObject): boolean {
	const types = isObject(node.credentials) ? Object.keys(node.credentials) : [];
	return !isOldNode(node) && types.some((type) => movedCredentialType(type) !== undefined);
}

function moveNode(node: JsonObject, options: MoveOptions, note: Note): JsonObject {
	const isTool = node.type !== OLD_TYPE;
	const { credentials, parameters } = node;
	return {
		...node,
		type: isTool ? `${NEW_TYPE}Tool` : NEW_TYPE,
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
		if (staysOnOldCredential(node)) {
			note(
				`Node "${node.name}" uses an old credential, but its type is ${node.type}, so it was left. It loses that credential if you import with --keep-ids.`,
			);
		}
		if (JSON.stringify(node.parameters)?.includes(OLD_TYPE)) {
			note(`Node "${node.name}" names the old node type in a parameter. Change that by hand.`);
		}
	}
	if (!nodes.some(isOldNode)) return undefined;
	return {
		...workflow,
		nodes: nodes.map((node) =>
			isOldNode(node)
				? moveNode(node, options, (text) => note(`Node "${node.name}": ${text}`))
				: node,
		),
	};
}
