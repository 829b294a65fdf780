const { createRequire } = require('node:module');

const { offerSchema } = require('../../../nodes/agent/schema/offerSchema');

// The converter of n8n's chat models and its Zod, in the versions that n8n-core depends on.
const fromN8n = createRequire(require.resolve('n8n-core'));
const { toJsonSchema } = fromN8n('@langchain/core/utils/json_schema');
const z = fromN8n('zod');

/** The keywords of each type that all three providers take. docs/models.md gives the sources. */
const KEYWORDS = {
	string: ['enum', 'minLength', 'maxLength'],
	number: ['minimum', 'maximum'],
	integer: ['minimum', 'maximum'],
	boolean: [],
	array: ['items', 'minItems', 'maxItems'],
	object: ['properties', 'required', 'additionalProperties'],
};

/** @param {Record<string, any>} schema @param {string} at @returns {string[]} */
function breaches(schema, at) {
	if (typeof schema.type !== 'string' || !KEYWORDS[schema.type])
		return [`${at}: not one plain type`];
	const allowed = ['type', 'description', ...KEYWORDS[schema.type]];
	const properties = schema.properties ?? {};
	return [
		...Object.keys(schema)
			.filter((key) => !allowed.includes(key))
			.map((key) => `${at}: ${key}`),
		...(schema.enum?.length === 0 ||
		schema.enum?.some((value) => typeof value !== 'string' || !value)
			? [`${at}: enum`]
			: []),
		...(schema.required ?? [])
			.filter((name) => !Object.hasOwn(properties, name))
			.map((name) => `${at}: requires unknown ${name}`),
		...(schema.type === 'array' ? breaches(schema.items ?? {}, `${at}[]`) : []),
		...Object.entries(properties).flatMap(([name, member]) => breaches(member, `${at}.${name}`)),
	];
}

/** The JSON Schema that a provider is sent for this input schema, checked against their rules. */
function sent(inputSchema) {
	const { $schema: _, ...schema } = JSON.parse(
		JSON.stringify(toJsonSchema(offerSchema(inputSchema).schema)),
	);
	expect(schema.type).toBe('object');
	expect(
		Object.keys(schema.properties).filter((name) => !/^[a-zA-Z_]\w{0,63}$/.test(name)),
	).toEqual([]);
	expect(breaches(schema, 'arguments')).toEqual([]);
	return schema;
}

module.exports = { sent, toJsonSchema, z };
