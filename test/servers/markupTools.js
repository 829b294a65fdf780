// Tools whose names and descriptions an editor could take for expressions or markup.
const { object } = require('./tools');

const tools = [
	{ name: '={{ 1 + 1 }}', inputSchema: object() },
	{ name: 'bold', description: '<b>Bold', inputSchema: object() },
];

module.exports = { tools };
