const { once } = require('node:events');
const http = require('node:http');
const { json } = require('node:stream/consumers');
const { onCleanup } = require('./cleanup');

/** A turn in which the model calls a tool, by the name that the model sees. */
const call = (name, args = {}) => ({ name, args });

/**
 * An OpenAI chat endpoint that follows a script. A turn is a `call(...)`, an array of them, the
 * final text, or a function from `{ tools, results, body }` to one of those. After the last turn it
 * says "Done". The turn is read from the conversation, so one model can serve many executions.
 */
async function startModel(script) {
	const requests = [];
	let callCount = 0;

	async function answer(body) {
		const request = {
			body,
			tools: (body.tools ?? []).map((tool) => tool.function),
			results: body.messages.filter(({ role }) => role === 'tool').map(({ content }) => content),
		};
		requests.push(request);

		const turn = script[turnOf(body.messages)] ?? 'Done';
		const reply = typeof turn === 'function' ? await turn(request) : turn;
		if (typeof reply === 'string') return { finish_reason: 'stop', message: { content: reply } };
		const tool_calls = [reply].flat().map(({ name, args }, index) => ({
			index,
			id: `call_${++callCount}_turn_${turnOf(body.messages)}`,
			type: 'function',
			function: { name, arguments: JSON.stringify(args) },
		}));
		return { finish_reason: 'tool_calls', message: { content: null, tool_calls } };
	}

	const server = http.createServer(async (request, response) => {
		response.setHeader('content-type', 'application/json');
		// A kept-alive socket can close just as the agent reuses it after a slow tool.
		response.setHeader('connection', 'close');
		// n8n's Agents try the Responses API first, and take this for its absence.
		if (!request.url.endsWith('/chat/completions')) return response.writeHead(404).end('{}');
		try {
			const body = await json(request);
			const reply = JSON.stringify(completion(await answer(body), body.stream));
			if (!body.stream) return response.end(reply);
			response.setHeader('content-type', 'text/event-stream');
			response.end(`data: ${reply}\n\ndata: [DONE]\n\n`);
		} catch (error) {
			response.statusCode = 400;
			response.end(JSON.stringify({ error: { message: `The script failed: ${error.stack}` } }));
		}
	});
	await once(server.listen(0, '127.0.0.1'), 'listening');
	onCleanup(() => server.close().closeAllConnections());

	const url = `http://127.0.0.1:${server.address().port}/v1`;
	return {
		credential: { type: 'openAiApi', data: { apiKey: 'scripted', url } },
		requests,
		/** The `{ name, description, parameters }` of each tool offered in the first request. */
		tools: () => requests[0].tools,
		/** The text of each tool result, as of the latest request. */
		results: () => requests.at(-1).results,
	};
}

/** Agents replay a turn of several calls in different shapes, so each call's id names its turn. */
function turnOf(messages) {
	const last = messages.findLast(({ role }) => role === 'tool');
	return last ? Number(/_turn_(\d+)/.exec(last.tool_call_id)[1]) + 1 : 0;
}

/** A stream has the whole answer in its one chunk. */
function completion({ finish_reason, message }, isStreamed) {
	const part = { [isStreamed ? 'delta' : 'message']: { role: 'assistant', ...message } };
	return {
		id: 'scripted',
		object: isStreamed ? 'chat.completion.chunk' : 'chat.completion',
		model: 'scripted',
		choices: [{ index: 0, finish_reason, ...part }],
		usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 },
	};
}

module.exports = { call, startModel };
