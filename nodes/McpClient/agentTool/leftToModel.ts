// What a tool node's $fromAI expressions ask of the model. A node that always runs one tool is
// offered with that tool's own schema for them.
import { type FromAIArgument, traverseNodeParameters } from 'n8n-workflow';
import { REPLAYED_KEY } from '../../agent/runtime';
import { offerSchema } from '../../agent/schema/offerSchema';
import { takesUnions } from '../../agent/schema/takesUnions';
import { type Tool, listOf, readArguments, readSchema, toolNamed } from '../../mcp';
import { TOOL_INPUT, enteredArguments } from '../../n8n/editor/argumentInput';
import { objectCases } from '../../n8n/editor/formFields';
import { decodeText } from '../../n8n/editor/inertText';
import type { ExecutionContext } from '../../n8n/executionState';
import type { CallItem } from '../../n8n/expressions/callItem';
import { dependsOnItem, expressionsIn, readsModel } from '../../n8n/expressions/expressionText';
import { ifPresent, need, nodeOf, readHost } from '../../n8n/host';
import { refuseUnread } from '../../n8n/review';
import { Fault, type JsonObject, isObject, valueAt } from '../../util';
import type { AgentRequest } from '../operations/operation';

const KEY = /^[\w-]{1,64}$/;
const QUOTED = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`/gs;
/** The editor's button writes a comment before the call. */
const BARE_CALL = /^=\s*\{\{\s*(?:\/\*[^*]*\*\/\s*)?\$fromAI\s*\([^()]*\)\s*\}\}\s*$/i;

const ITEM_FIELD =
	/(?:\$json|\$input\.(?:item|first\(\))\.json)\s*(?:\??\.\s*(\w+)|(?:\?\.)?\[\s*["'`]([\w-]+))/g;

/** n8n's own tool nodes find a model's arguments in `$json`. Here such a value would be dropped in silence. */
export function refuseArgumentsInJson(context: ExecutionContext, item: CallItem): void {
	const given = ifPresent(readHost(context).modelArguments) ?? {};
	const key = expressionsIn(nodeOf(context).parameters)
		.flatMap(({ text }) => [...text.matchAll(ITEM_FIELD)].map((match) => match[1] ?? match[2]))
		.filter((name) => name !== REPLAYED_KEY && Object.hasOwn(given, name))
		.find((name) => !item.possible().some(({ json }) => Object.hasOwn(json, name)));
	if (key === undefined) return;
	throw new Fault(
		'invalid-settings',
		`Nothing was run, because the node reads "${key}" from $json, which holds the agent's item and not the model's arguments. Write $fromAI('${key}') there.`,
	);
}

export function asksIn(value: unknown): FromAIArgument[] {
	const asks: FromAIArgument[] = [];
	traverseNodeParameters(value, asks);
	const odd = asks.find(({ key }) => !KEY.test(key));
	if (!odd) return asks;
	throw new Fault(
		'invalid-settings',
		`$fromAI cannot take the key "${odd.key}". Give it 1 to 64 letters, digits, underscores or hyphens.`,
	);
}

/** Where a field is the model's value and nothing else. */
function soleAsk(value: unknown): FromAIArgument | undefined {
	const isBare = typeof value === 'string' && BARE_CALL.test(value.replace(QUOTED, ''));
	return isBare ? asksIn(value)[0] : undefined;
}

/** Whether the node runs the same tool for every call. */
export function isFixedToOneTool({ operation, toolName }: JsonObject): boolean {
	const varies = expressionsIn(toolName).some(
		({ text }) => readsModel(text) || dependsOnItem(text),
	);
	return operation === 'executeTool' && !varies;
}

interface LeftToModel {
	/** Where Tool Parameters as a whole is the model's. */
	all?: FromAIArgument;
	/** The fields of the form that are the model's, by the server's name for them. */
	fields: Map<string, FromAIArgument>;
	/** Every other ask, such as one inside a longer expression. */
	others: FromAIArgument[];
}

export function leftToModel(parameters: JsonObject): LeftToModel {
	const { [TOOL_INPUT.json]: json, [TOOL_INPUT.form]: form, ...rest } = parameters;
	const values = valueAt(form, 'value');
	const fields = new Map<string, FromAIArgument>();
	if (!isObject(values)) {
		const all = soleAsk(json);
		return { all, fields, others: asksIn([rest, all ? undefined : json]) };
	}
	const others = asksIn(rest);
	for (const [id, value] of Object.entries(values)) {
		const ask = soleAsk(value);
		if (ask) fields.set(decodeText(id), ask);
		else others.push(...asksIn(value));
	}
	return { fields, others };
}

function schemaOfAsk({ type = 'string', description }: FromAIArgument): JsonObject {
	return { ...(type !== 'json' && { type }), description };
}

function isNeeded({ defaultValue }: FromAIArgument): boolean {
	return defaultValue === undefined;
}

/** The server's word on each field that is the model's, in whichever branch of its schema it stands. */
function schemaOfFields(schema: JsonObject, fields: LeftToModel['fields']): JsonObject {
	const branches = objectCases(readSchema(schema).cases);
	const properties = [...fields].map(([name, ask]) => {
		const distinct = [...new Set(branches.flatMap((branch) => branch.properties.get(name) ?? []))];
		const own = distinct.length > 1 ? { anyOf: distinct } : distinct[0];
		if (!isObject(own)) return [name, schemaOfAsk(ask)];
		return [name, ask.description ? { ...own, description: ask.description } : own];
	});
	const required = [...fields]
		.filter(([name, ask]) => isNeeded(ask) && branches.every((one) => one.required.has(name)))
		.map(([name]) => name);
	const { $defs, definitions } = schema;
	return {
		type: 'object',
		properties: Object.fromEntries(properties),
		required,
		additionalProperties: false,
		$defs,
		definitions,
	};
}

/** Undefined where no parameter of the tool is left to the model as it is. */
export function schemaForModel({ inputSchema }: Tool, left: LeftToModel): JsonObject | undefined {
	const { all, fields, others } = left;
	if (!all && fields.size === 0) return undefined;
	const own = all ? inputSchema : schemaOfFields(inputSchema, fields);
	if (others.length === 0) return own;
	return {
		...own,
		properties: {
			...Object.fromEntries(others.map((ask) => [ask.key, schemaOfAsk(ask)])),
			...(isObject(own.properties) && own.properties),
		},
		required: [...listOf(own.required), ...others.filter(isNeeded).map(({ key }) => key)],
	};
}

function keysOf({ all, fields, others }: LeftToModel): string[] {
	const asks = [all ?? [], ...fields.values(), others].flat();
	return [REPLAYED_KEY, ...asks.map(({ key }) => key)];
}

/**
 * The arguments that the model gave under the tool's own names. It can set no other: what the form
 * fixes, or leaves empty, is not among them.
 */
function argumentsOfModel(
	tool: Tool,
	left: LeftToModel,
	given: JsonObject,
	{ context, client }: AgentRequest,
): JsonObject {
	const { all, fields, others } = left;
	const schema = schemaForModel(tool, left);
	if (!schema) return {};
	const restored = offerSchema(schema, takesUnions(context, nodeOf(context).name)).restore(given);
	const named = Object.entries(restored);
	if (!all) {
		if (client.isReviewed)
			refuseUnread(restored, [REPLAYED_KEY, ...fields.keys(), ...others.map(({ key }) => key)]);
		return Object.fromEntries(named.filter(([name]) => fields.has(name)));
	}

	const { cases } = readSchema(tool.inputSchema);
	const isOfTool = (name: string): boolean => cases.some(({ properties }) => properties.has(name));
	// As the node is offered while its server does not answer, and as a prompt may still spell it.
	if (Object.hasOwn(given, all.key) && !isOfTool(all.key)) {
		if (client.isReviewed) refuseUnread(given, keysOf(left));
		return readArguments(given[all.key]);
	}
	const isOfNode = (name: string): boolean => others.some(({ key }) => key === name);
	return Object.fromEntries(named.filter(([name]) => isOfTool(name) || !isOfNode(name)));
}

/** Without this, a tool would run with no arguments, and might take that for "all". */
function refuseMisplaced(left: LeftToModel, given: JsonObject): void {
	const { all } = left;
	if (!all || (given[all.key] ?? undefined) !== undefined) return;
	const known = new Set(keysOf(left));
	if (Object.keys(given).every((key) => known.has(key))) return;
	throw new Fault(
		'invalid-arguments',
		`Nothing was run. Give all the tool's arguments in ${all.key}, and none beside it.`,
	);
}

/** The arguments for a call: those that the node sets, with those that it leaves to the model. */
export async function argumentsFor(request: AgentRequest, name: string): Promise<JsonObject> {
	const { context, scope, client, entered } = request;
	const input = need(readHost(context).modelArguments, 'Execute Tool');
	const { tool: _tool, toolCallId: _id, ...given } = input;
	const left = leftToModel(entered);
	if (!isFixedToOneTool(entered) || (!left.all && left.fields.size === 0)) {
		refuseMisplaced(left, given);
		if (client.isReviewed) refuseUnread(given, keysOf(left));
		return enteredArguments(request);
	}
	const tool = await toolNamed(scope, client, name);
	const ofModel = argumentsOfModel(tool, left, given, request);
	return left.all ? ofModel : { ...enteredArguments(request), ...ofModel };
}
