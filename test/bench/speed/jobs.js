// Each job is the same work for a peer, for this package and for the bare SDK.
const { httpCredential, withFields } = require('../../support/credentials');
const { call, startModel } = require('../../support/model');
const { packageCredential } = require('../../support/servers');
const { LANGCHAIN, agent, mcpClient, mcpClientTool, node } = require('../../support/workflows');

const PEER = 'n8n-nodes-mcp';
const BUILT_IN = 'built-in MCP Client';

const range = (count) => Array.from({ length: count }, (_, n) => n);

const everything = packageCredential('@modelcontextprotocol/server-everything', ['stdio']);
const program = { command: everything.data.command, args: JSON.parse(everything.data.args) };
const peerCredentials = {
	mcpClientApi: { type: 'mcpClientApi', data: { ...program, args: program.args.join(' ') } },
};
const peerNode = (name, type, parameters) =>
	node(name, `${PEER}.${type}`, parameters, { credentials: peerCredentials });

const echoCall = (n) => ({ name: 'echo', arguments: { message: `item ${n}` } });
const echoing = (toolParameters) => ({
	operation: 'executeTool',
	toolName: 'echo',
	toolParameters,
});

async function agentRun() {
	const calls = range(10).map(echoCall);
	const model = await startModel([
		...calls.map((one) => call('Echo', one.arguments)),
		({ results }) => results.join(),
	]);
	const parameters = echoing(`={ "message": "{{ $fromAI('message', 'Any text', 'string') }}" }`);
	return {
		title: 'An agent run with 10 stdio calls',
		peerName: PEER,
		peer: agent('Work', { model, tools: [peerNode('Echo', 'mcpClientTool', parameters)] }),
		ours: agent('Work', { model, tools: [mcpClientTool('Echo', everything, parameters)] }),
		sdk: { target: program, calls },
	};
}

function oneCall(title, reuse) {
	const parameters = echoing(JSON.stringify(echoCall(0).arguments));
	return {
		title,
		peerName: PEER,
		peer: peerNode('Work', 'mcpClient', parameters),
		ours: mcpClient('Work', withFields(everything, { reuse }), parameters),
		sdk: { target: program, calls: [echoCall(0)], isOpen: reuse === 'shared' },
	};
}

function manyItems(title, url, { count, ms = 0, concurrency = 1, isFixed = false }) {
	const items = range(count).map((n) => ({ n: isFixed ? 0 : n, ms }));
	const args = isFixed ? JSON.stringify(items[0]) : `={ "n": {{ $json.n }}, "ms": ${ms} }`;
	return {
		title,
		items,
		peerName: BUILT_IN,
		peer: node('Work', `${LANGCHAIN}.mcpClient`, {
			serverTransport: 'httpStreamable',
			endpointUrl: url,
			tool: { __rl: true, mode: 'id', value: 'work' },
			inputMode: 'json',
			jsonInput: args,
		}),
		ours: mcpClient('Work', httpCredential(url), {
			operation: 'executeTool',
			toolName: 'work',
			toolParameters: args,
			options: { concurrency },
		}),
		sdk: {
			target: { url },
			calls: items.map((one) => ({ name: 'work', arguments: one })),
			concurrency,
		},
	};
}

/** `origin` is that of ./server.js. */
async function createJobs(origin) {
	const [json, stream] = [`${origin}/json`, `${origin}/stream`];
	return [
		await agentRun(),
		oneCall('One stdio call, cold', 'execution'),
		oneCall('One stdio call, shared', 'shared'),
		manyItems('1,000 items over HTTP, JSON replies', json, { count: 1000 }),
		manyItems('1,000 items over HTTP, streamed replies', stream, { count: 1000 }),
		manyItems('1,000 items over HTTP, no expression', json, { count: 1000, isFixed: true }),
		manyItems('200 items of 20 ms, 16 at once', json, { count: 200, ms: 20, concurrency: 16 }),
	];
}

module.exports = { PEER, createJobs, manyItems };
