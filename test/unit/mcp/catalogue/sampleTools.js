// A catalogue of our own with what public ones have: names in several styles, one name on several
// servers, and schemas as zod and pydantic write them.
const object = (properties, required = []) => ({ type: 'object', properties, required });
const text = (description, more) => ({ type: 'string', description, ...more });
const optional = (schema) => ({ anyOf: [schema, { type: 'null' }], default: null });

const SCHEMAS = {
	get: object({ id: text('Its id', { pattern: '^[a-z0-9]+$', minLength: 3 }) }, ['id']),
	list: object({
		limit: { type: 'integer', minimum: 1, maximum: 200, default: 20 },
		since: optional(text('The earliest time', { format: 'date-time' })),
		order: text('How to sort', { enum: ['newest', 'oldest'] }),
	}),
	create: object(
		{
			title: text('标题', { maxLength: 80 }),
			tags: { type: 'array', items: { type: 'string' }, minItems: 1 },
			owner: object({ email: text('Whom to tell', { format: 'email' }) }, ['email']),
		},
		['title'],
	),
	update: {
		...object(
			{
				id: { type: 'string' },
				weight: { type: 'number', exclusiveMinimum: 0 },
				note: { type: ['string', 'null'] },
				place: { $ref: '#/$defs/Place' },
			},
			['id'],
		),
		$defs: { Place: object({ city: { type: 'string' } }) },
	},
	delete: object({ id: { type: 'string' }, confirm: { type: 'boolean', default: false } }, ['id']),
};

const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

const SERVERS = {
	tracker: [(verb, noun) => `${verb}_${noun}`, 'issue label milestone comment sprint'],
	shop: [(verb, noun) => `${verb}-${noun}`, 'order product coupon refund customer'],
	calendar: [(verb, noun) => verb + capitalised(noun), 'event room reminder invitation'],
	wiki: [(verb, noun) => `wiki_${noun}_${verb}`, 'page space template attachment'],
};

const sampleTools = [
	{
		server: 'files',
		name: 'move_file',
		description: 'Moves or renames a file',
		inputSchema: object({ source: text('Where it is'), destination: text('Where it goes') }),
	},
	{ server: 'files', name: 'status', inputSchema: object({}) },
	...Object.entries(SERVERS).flatMap(([server, [nameOf, nouns]]) => [
		...nouns.split(' ').flatMap((noun) =>
			Object.entries(SCHEMAS).map(([verb, inputSchema]) => ({
				server,
				name: nameOf(verb, noun),
				description: `Use this to ${verb} the ${noun} records of the ${server}.`,
				inputSchema,
			})),
		),
		{
			server,
			name: 'search',
			description: `Searches the ${server}`,
			inputSchema: object({ query: text(`Words to find in the ${server}`) }, ['query']),
		},
	]),
];

module.exports = { sampleTools };
