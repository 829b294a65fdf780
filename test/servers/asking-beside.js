// A stdio server: asking-beside.js <journal>. A call of `wait` stays open until the question that a
// call of `ask` puts has been answered.
const readline = require('node:readline');
const { openJournal } = require('./journal');
const { object, text } = require('./tools');

const journal = openJournal(process.argv[2]);
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const openCalls = [];

const results = {
	initialize: {
		protocolVersion: '2025-11-25',
		capabilities: { tools: {} },
		serverInfo: { name: 'asking', version: '1.0.0' },
	},
	'tools/list': { tools: ['wait', 'ask'].map((name) => ({ name, inputSchema: object() })) },
};

function call(id, { name, arguments: { message } }) {
	journal.record('call', { name });
	openCalls.push(id);
	if (name !== 'ask') return;
	const params = { message, requestedSchema: object({ guests: { type: 'integer' } }) };
	send({ id: 'question', method: 'elicitation/create', params });
}

readline.createInterface(process.stdin).on('line', (line) => {
	const { id, method, params } = JSON.parse(line);
	if (id === undefined) return;
	if (method === 'tools/call') return call(id, params);
	if (!method) return openCalls.splice(0).forEach((id) => send({ id, result: text('Done') }));
	const error = { code: -32601, message: 'Method not found' };
	send(results[method] ? { id, result: results[method] } : { id, error });
});
