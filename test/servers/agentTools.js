// More tools for the fixture server, each awkward for an agent in its own way.
const { failure, object, text } = require('./tools');

const echo = (args) => text(JSON.stringify(args));
const note = object({ id: { type: 'string' } }, ['id']);
const lines = (count) => Array.from({ length: count }, (_, at) => `line ${at}`).join('\n');

const tools = [
	{ name: 'read_note', description: 'Reads a note', inputSchema: note, run: echo },
	{ name: 'delete_note', description: 'Deletes a note', inputSchema: note, run: echo },
	{
		name: 'lend',
		description: 'Lends a tool from the shed',
		inputSchema: object({
			tool: { type: 'string', pattern: '(?i)^(?P<word>\\w++)$' },
			query: object({ tool: { type: 'string' } }),
			days: { type: ['integer', 'null'] },
		}),
		run: echo,
	},
	{ name: 'call_tool', description: 'Rings a number', inputSchema: object(), run: echo },
	{
		name: 'flood',
		description: 'Returns a megabyte of text',
		inputSchema: object({ refuse: { type: 'boolean' } }),
		run: ({ refuse }) => (refuse ? failure : text)(lines(100_000)),
	},
];

module.exports = { lines, tools };
