// A node that always runs one tool is offered to the model as that tool.
import type { FromAIArgument } from 'n8n-workflow';
import { offerSchema } from '../../agent/schema/offerSchema';
import { type Tool, listOf, readArguments, readSchema } from '../../mcp';
import { type JsonObject, isObject } from '../../util';
import type { LeftToModel } from './leftToModel';

function schemaOfAsk({ type = 'string', description }: FromAIArgument): JsonObject {
	return { ...(type !== 'json' && { type }), description };
}

function isNeeded({ defaultValue }: FromAIArgument): boolean {
	return defaultValue === undefined;
}

/** The server's word on each field that is the model's, in whichever branch of its schema it stands. */
function schemaOfFields(schema: JsonObject, fields: LeftToModel['fields']): JsonObject {
	const branches = readSchema(schema).cases.filter((reading) => reading.admits('object'));
	const properties = [...fields].map(([name, ask]) => {
		const declared = branches.flatMap(({ parts }) =>
			parts.flatMap(({ properties }) =>
				isObject(properties) && Object.hasOwn(properties, name) ? [properties[name]] : [],
			),
		);
		const distinct = [...new Set(declared)];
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

/**
 * The arguments that the model gave under the tool's own names. It can set no other: what the form
 * fixes, or leaves empty, is not among them.
 */
export function argumentsOfModel(
	tool: Tool,
	left: LeftToModel,
	given: JsonObject,
	takesUnions: boolean,
): JsonObject {
	const { all, fields, others } = left;
	const schema = schemaForModel(tool, left);
	if (!schema) return {};
	const named = Object.entries(offerSchema(schema, takesUnions).restore(given));
	if (!all) return Object.fromEntries(named.filter(([name]) => fields.has(name)));

	const { cases } = readSchema(tool.inputSchema);
	const isOfTool = (name: string): boolean => cases.some(({ properties }) => properties.has(name));
	// As the node is offered while its server does not answer, and as a prompt may still spell it.
	if (Object.hasOwn(given, all.key) && !isOfTool(all.key)) return readArguments(given[all.key]);
	const isOfNode = (name: string): boolean => others.some(({ key }) => key === name);
	return Object.fromEntries(named.filter(([name]) => isOfTool(name) || !isOfNode(name)));
}
