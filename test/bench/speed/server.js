// A server that does next to nothing, so that the client's cost shows. It speaks 2025-11-25, as
// every side does. Over HTTP, /json answers with JSON and /stream with an event stream.
const { randomBytes } = require('node:crypto');
const http = require('node:http');
const readline = require('node:readline');
const { json } = require('node:stream/consumers');
const { setTimeout: sleep } = require('node:timers/promises');

const number = { type: 'number' };
const properties = { n: number, ms: number, bytes: number, rows: number, file: { type: 'string' } };
const inputSchema = { type: 'object', properties };

const text = (words) => ({ content: [{ type: 'text', text: words }] });
const row = (_, n) => ({ id: n, name: `item ${n}`, total: n / 4, paid: n % 2 === 0 });

const handlers = {
	initialize: () => ({
		protocolVersion: '2025-11-25',
		capabilities: { tools: {} },
		serverInfo: { name: 'bench', version: '1.0.0' },
	}),
	'tools/list': () => ({ tools: [{ name: 'work', inputSchema }] }),
	async 'tools/call'({ arguments: { n, ms, bytes = 0, rows, file, fileBytes } }) {
		if (ms) await sleep(ms);
		if (rows) return text(JSON.stringify({ rows: Array.from({ length: rows }, row) }));
		if (file) return text(JSON.stringify({ bytes: Buffer.from(file, 'base64').length }));
		if (!fileBytes) return text(`item ${n}`.padEnd(bytes, '.'));
		const blob = randomBytes(fileBytes).toString('base64');
		return { content: [{ type: 'resource', resource: { uri: 'file:///large.pdf', blob } }] };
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
