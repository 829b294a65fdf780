// More tools for the fixture server: a shop whose records belong to customers.
const { failure, object, text } = require('./tools');

const string = { type: 'string' };
const echo = (args) => text(JSON.stringify(args));

const tools = [
	{
		name: 'orders',
		description: "Lists one buyer's orders",
		inputSchema: object({ customer: string, limit: { type: 'integer' } }, ['customer']),
		run: echo,
	},
	{
		name: 'find_orders',
		description: 'Finds orders',
		inputSchema: object({ filter: object({ customer: string, word: string }) }),
		run: echo,
	},
	{
		name: 'refund',
		description: 'Refunds an order',
		inputSchema: object({ customer: string, order: { type: 'integer' } }, ['customer', 'order']),
		run: (args) => (args.order ? echo(args) : failure('Which order?')),
	},
	{
		name: 'statement',
		description: "Gives one buyer's long statement",
		inputSchema: object({ customer: string }, ['customer']),
		run: ({ customer }) => text(`Paid by ${customer}\n`.repeat(20_000)),
	},
	{ name: 'delete_orders', description: 'Deletes all orders', inputSchema: object(), run: echo },
];

module.exports = { tools };
