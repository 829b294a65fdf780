// Enough of OpenAI's two chat APIs, on loopback, for the example agents to run with no key.
const { randomUUID } = require('node:crypto');
const { once } = require('node:events');
const http = require('node:http');
const { text } = require('node:stream/consumers');
const { nextTurn } = require('./stand-in-script');

const MODEL = 'stand-in';

/** @typedef {import('./stand-in-script').Tool} Tool */
/** @typedef {string | { text?: string }[] | null} Content */
/** @typedef {{ role?: string, type?: string, content?: Content, output?: Content }} Message */
/** @typedef {{ stream?: boolean, parallel_tool_calls?: boolean }} Settings */
/** @typedef {{ type?: string, body: string }} Reply */

/** @param {Message} message */
const textOf = ({ output, content = output }) =>
	Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? '');

/** @param {Message} message */
const isResult = ({ role, type }) => role === 'tool' || type === 'function_call_output';

/**
 * The answer's words, or the calls to make first.
 * @param {Message[]} messages
 * @param {Tool[]} tools
 * @param {Settings} settings
 */
function nextStep(messages, tools, { parallel_tool_calls }) {
	const turn = messages.slice(messages.findLastIndex(({ role }) => role === 'user'));
	const next = nextTurn({
		message: textOf(turn[0]),
		tools,
		results: turn.filter(isResult).map(textOf),
		isOneAtATime: parallel_tool_calls === false,
	});
	if (typeof next === 'string') return next;
	return next.map(({ name, args }) => ({
		id: `call_${randomUUID()}`,
		call: { name, arguments: JSON.stringify(args) },
	}));
}

/** @param {object[]} events */
const asStream = (events) => ({
	type: 'text/event-stream',
	body: [...events.map((event) => JSON.stringify(event)), '[DONE]']
		.map((data) => `data: ${data}\n\n`)
		.join(''),
});

/**
 * @param {Settings & { messages: Message[], tools?: { function: Tool }[] }} asked
 * @returns {Reply}
 */
function chatCompletion(asked) {
	const tools = (asked.tools ?? []).map((tool) => tool.function);
	const next = nextStep(asked.messages, tools, asked);
	const isAnswer = typeof next === 'string';
	const message = isAnswer
		? { content: next }
		: {
				content: null,
				tool_calls: next.map(({ id, call }, index) => ({
					index,
					id,
					type: 'function',
					function: call,
				})),
			};
	const part = { [asked.stream ? 'delta' : 'message']: { role: 'assistant', ...message } };
	const choices = [{ index: 0, finish_reason: isAnswer ? 'stop' : 'tool_calls', ...part }];
	const completion = { id: randomUUID(), model: MODEL, choices };
	return asked.stream ? asStream([completion]) : { body: JSON.stringify(completion) };
}

/**
 * The Responses API, which a newly added OpenAI Chat Model node speaks.
 * @param {Settings & { input: Message[], tools?: Tool[] }} asked
 * @returns {Reply}
 */
function modelResponse(asked) {
	const next = nextStep(asked.input, asked.tools ?? [], asked);
	const isAnswer = typeof next === 'string';
	const output = isAnswer
		? [
				{
					type: 'message',
					role: 'assistant',
					content: [{ type: 'output_text', text: next, annotations: [] }],
				},
			]
		: next.map(({ id, call }) => ({ type: 'function_call', call_id: id, ...call }));
	const response = {
		id: randomUUID(),
		object: 'response',
		model: MODEL,
		status: 'completed',
		output,
	};
	if (!asked.stream) return { body: JSON.stringify(response) };
	return asStream([
		...output.map((item, output_index) => ({
			type: 'response.output_item.added',
			output_index,
			item,
		})),
		...(isAnswer ? [{ type: 'response.output_text.delta', content_index: 0, delta: next }] : []),
		{ type: 'response.completed', response },
	]);
}

/**
 * @param {http.IncomingMessage} request
 * @returns {Promise<Reply>}
 */
async function answer(request) {
	switch (request.url) {
		case '/v1/models':
			return { body: JSON.stringify({ data: [{ id: MODEL }] }) };
		case '/v1/chat/completions':
			return chatCompletion(JSON.parse(await text(request)));
		case '/v1/responses':
			return modelResponse(JSON.parse(await text(request)));
		default:
			throw new Error('This is the stand-in model of npm start. It can only chat.');
	}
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
