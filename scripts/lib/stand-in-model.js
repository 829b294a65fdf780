// Enough of OpenAI's chat API, on loopback, for the example agents to run with no key.
const { randomUUID } = require('node:crypto');
const { once } = require('node:events');
const http = require('node:http');
const { text } = require('node:stream/consumers');
const { nextTurn } = require('./stand-in-script');

const MODEL = 'stand-in';
const ONLY_CHAT =
	'This is the stand-in model of npm start. To use it, turn Use Responses API off in the model node.';

/** @typedef {{ role: string, content: string | { text?: string }[] | null }} Message */

/** @param {Message} message */
const textOf = ({ content }) =>
	Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? '');

/** @param {{ messages: Message[], tools?: { function: import('./stand-in-script').Tool }[], parallel_tool_calls?: boolean }} request */
function choiceFor({ messages, tools = [], parallel_tool_calls }) {
	const turn = messages.slice(messages.findLastIndex(({ role }) => role === 'user'));
	const next = nextTurn({
		message: textOf(turn[0]),
		tools: tools.map((tool) => tool.function),
		results: turn.filter(({ role }) => role === 'tool').map(textOf),
		isOneAtATime: parallel_tool_calls === false,
	});
	if (typeof next === 'string') return { reason: 'stop', message: { content: next } };
	const tool_calls = next.map(({ name, args }, index) => ({
		index,
		id: `call_${randomUUID()}`,
		type: 'function',
		function: { name, arguments: JSON.stringify(args) },
	}));
	return { reason: 'tool_calls', message: { content: null, tool_calls } };
}

/**
 * @param {http.IncomingMessage} request
 * @returns {Promise<{ type?: string, body: string }>}
 */
async function answer(request) {
	if (request.url === '/v1/models') return { body: JSON.stringify({ data: [{ id: MODEL }] }) };
	if (request.url !== '/v1/chat/completions') throw new Error(ONLY_CHAT);
	const asked = JSON.parse(await text(request));
	const { reason, message } = choiceFor(asked);
	const part = { [asked.stream ? 'delta' : 'message']: { role: 'assistant', ...message } };
	const choices = [{ index: 0, finish_reason: reason, ...part }];
	const body = JSON.stringify({ id: randomUUID(), model: MODEL, choices });
	if (!asked.stream) return { body };
	return { type: 'text/event-stream', body: `data: ${body}\n\ndata: [DONE]\n\n` };
}

async function startStandInModel() {
	const server = http.createServer(async (request, response) => {
		// A kept-alive socket can close just as the agent reuses it after a wait.
		response.setHeader('connection', 'close');
		try {
			const { type = 'application/json', body } = await answer(request);
			response.writeHead(200, { 'content-type': type }).end(body);
		} catch (error) {
			const message = error instanceof Error ? error.message : String(error);
			response.writeHead(400, { 'content-type': 'application/json' });
			response.end(JSON.stringify({ error: { message } }));
		}
	});
	await once(server.listen(0, '127.0.0.1').unref(), 'listening');
	const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
	return { url: `http://127.0.0.1:${port}/v1`, stop: () => server.close() };
}

module.exports = { startStandInModel };
