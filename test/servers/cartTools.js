// More tools for the fixture server: a cart that lives in the session's memory.
const { object, text } = require('./tools');

const tools = [
	{
		name: 'add_to_cart',
		description: 'Puts an article in the cart',
		inputSchema: object({ article: { type: 'string' } }, ['article']),
		run: ({ article }, { state }) => text((state.cart ??= []).push(article)),
	},
	{
		name: 'checkout',
		description: 'Buys what is in the cart',
		inputSchema: object(),
		run: (_, { state }) => text(`Bought: ${(state.cart ?? []).splice(0).join(', ')}.`),
	},
];

module.exports = { tools };
