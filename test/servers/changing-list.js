// A stdio server whose tool list can change: changing-list.js <journal> <JSON of its behaviour>.
const readline = require('node:readline');
const { openJournal } = require('./journal');
const { object, text } = require('./tools');

const journal = openJournal(process.argv[2]);
const { ttlMs, listChanged, announcesAtStart } = JSON.parse(process.argv[3]);
const tools = ['read', 'change'].map((name) => ({
	name,
	description: 'As first written',
	inputSchema: object(),
}));

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));

const handlers = {
	initialize: ({ protocolVersion }) => ({
		protocolVersion,
		capabilities: { tools: { listChanged } },
		serverInfo: { name: 'changing', version: '1.0.0' },
	}),
	'tools/list': () => ({ tools, ttlMs }),
	'tools/call'({ name, arguments: { announce } }) {
		if (name === 'change') {
			tools[0].description = 'Changed';
			tools.push({ name: 'added', inputSchema: object() });
		}
		if (announce) send({ method: 'notifications/tools/list_changed' });
		return text(name);
	},
};

let isChangeUntold = false;

readline.createInterface(process.stdin).on('line', (line) => {
	const { id, method, params } = JSON.parse(line);
	if (announcesAtStart && method === 'notifications/initialized') isChangeUntold = true;
	if (id === undefined) return;
	if (isChangeUntold) send({ method: 'notifications/tools/list_changed' });
	isChangeUntold = false;
	journal.record('request', { method, params });
	const error = { code: -32601, message: 'Method not found' };
	send(handlers[method] ? { id, result: handlers[method](params) } : { id, error });
});
