// A server that does next to nothing, so that the client's cost shows. It speaks 2025-11-25, as
// every side does. Over HTTP, /json answers with JSON and /stream with an event stream.
const http = require('node:http');
const readline = require('node:readline');
const { json } = require('node:stream/consumers');
const { setTimeout: sleep } = require('node:timers/promises');

const number = { type: 'number' };
const inputSchema = { type: 'object', properties: { n: number, ms: number, bytes: number } };

const handlers = {
	initialize: () => ({
		protocolVersion: '2025-11-25',
		capabilities: { tools: {} },
		serverInfo: { name: 'bench', version: '1.0.0' },
	}),
	'tools/list': () => ({ tools: [{ name: 'work', inputSchema }] }),
	async 'tools/call'({ arguments: { n, ms, bytes = 0 } }) {
		if (ms) await sleep(ms);
		return { content: [{ type: 'text', text: `item ${n}`.padEnd(bytes, '.') }] };
	},
};

async function answer({ id, method, params }) {
	const outcome = handlers[method]
		? { result: await handlers[method](params) }
		: { error: { code: -32601, message: 'Method not found' } };
	return JSON.stringify({ jsonrpc: '2.0', id, ...outcome });
}

async function serve(request, response) {
	if (request.method !== 'POST') return response.writeHead(405).end();
	const message = await json(request);
	if (message.id === undefined) return response.writeHead(202).end();
	const reply = await answer(message);
	const streams = request.url === '/stream';
	response.setHeader('content-type', streams ? 'text/event-stream' : 'application/json');
	response.end(streams ? `event: message\ndata: ${reply}\n\n` : reply);
}

const port = process.argv[2];
if (port) {
	http.createServer(serve).listen(Number(port), '127.0.0.1', () => console.log('listening'));
} else {
	readline.createInterface(process.stdin).on('line', async (line) => {
		const message = JSON.parse(line);
		if (message.id !== undefined) console.log(await answer(message));
	});
}
