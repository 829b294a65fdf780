// An HTTP server in the test's process, each of whose answers the test writes.
const { httpCredential } = require('./credentials');
const { listen, sendJson, tool } = require('./plainServer');

const MODERN = '2026-07-28';
/** A result with one text block for each value, which is written as JSON unless it is text. */
const text = (...values) => ({
	content: values.map((value) => ({
		type: 'text',
		text: typeof value === 'string' ? value : JSON.stringify(value),
	})),
});
/** For a method to return in place of a result. */
const rpcError = (code, data, status = 200) => ({ status, error: { code, message: 'No', data } });
const httpStatus = (status, headers) => ({ status, headers });

/** Each of `methods` takes `(params, { headers, response, count })`, and gives a result. */
async function startScripted(methods = {}, { modern = false, capabilities = { tools: {} } } = {}) {
	const greeting = modern
		? {
				'server/discover': () => ({
					supportedVersions: [MODERN],
					capabilities,
					ttlMs: 0,
					cacheScope: 'private',
				}),
			}
		: {
				initialize: ({ protocolVersion }) => ({
					protocolVersion,
					capabilities,
					serverInfo: { name: 'scripted', version: '1' },
				}),
			};
	const usual = {
		...greeting,
		'tools/list': () => ({ tools: [tool('work')] }),
		'tools/call': () => text('done'),
	};
	const seen = [];
	const received = (method) => seen.filter((request) => request.method === method);
	const { origin } = await listen(async ({ method: verb, body, headers }, response) => {
		if (verb !== 'POST') return response.writeHead(405).end();
		const { id, method, params = {} } = JSON.parse(body);
		seen.push({ method, params, headers, body, at: Date.now() });
		if (id === undefined) return response.writeHead(202).end();
		const context = { headers, response, count: received(method).length };
		const answer =
			(await methods[method]?.(params, context)) ?? usual[method]?.(params) ?? rpcError(-32601);
		if (response.destroyed) return;
		if (typeof answer.status !== 'number') {
			const result = modern ? { resultType: 'complete', ...answer } : answer;
			return sendJson(response, 200, { jsonrpc: '2.0', id, result });
		}
		if (!answer.error) return response.writeHead(answer.status, answer.headers).end();
		sendJson(response, answer.status, { jsonrpc: '2.0', id, error: answer.error });
	});
	return { received, credential: (fields) => httpCredential(`${origin}/mcp`, fields) };
}

module.exports = { httpStatus, rpcError, startScripted, text };
