// Each job is the same work for a peer, for this package and for the bare SDK.
const { httpCredential, withFields } = require('../../support/credentials');
const { call, startModel } = require('../../support/model');
const { packageCredential } = require('../../support/servers');
const { AUTO_MAP } = require('../../support/workTool');
const { LANGCHAIN, agent, mcpClient, mcpClientTool, node } = require('../../support/workflows');

const PEER = 'n8n-nodes-mcp';
const BUILT_IN = 'built-in MCP Client';

const range = (count) => Array.from({ length: count }, (_, n) => n);

// By name, so that it runs on n8n's own Node, as it does for users.
const everything = withFields(
	packageCredential('@modelcontextprotocol/server-everything', ['stdio']),
	{ command: 'node' },
);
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

async function agentRun(title = 'An agent run with 10 stdio calls', reuse = 'execution') {
	const calls = range(10).map(echoCall);
	const model = await startModel([
		...calls.map((one) => call('Echo', one.arguments)),
		({ results }) => results.join(),
	]);
	const parameters = echoing(`={ "message": "{{ $fromAI('message', 'Any text', 'string') }}" }`);
	const credential = withFields(everything, { reuse });
	return {
		title,
		peerName: PEER,
		peer: agent('Work', { model, tools: [peerNode('Echo', 'mcpClientTool', parameters)] }),
		ours: agent('Work', { model, tools: [mcpClientTool('Echo', credential, parameters)] }),
		sdk: { target: program, calls, isOpen: reuse !== 'execution' },
	};
}

function oneCall(title, reuse, { ours = everything, peer = peerCredentials.mcpClientApi } = {}) {
	const parameters = echoing(JSON.stringify(echoCall(0).arguments));
	return {
		title,
		peerName: PEER,
		isShort: true,
		peer: { ...peerNode('Work', 'mcpClient', parameters), credentials: { mcpClientApi: peer } },
		ours: mcpClient('Work', withFields(ours, { reuse }), { output: 'result', ...parameters }),
		sdk: { target: program, calls: [echoCall(0)], isOpen: reuse !== 'execution' },
	};
}

function manyItems(title, url, { count, ms = 0, concurrency = 1, isFixed = false }) {
	const items = range(count).map((n) => ({ n: isFixed ? 0 : n, ...(ms > 0 && { ms }) }));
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
			output: 'result',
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

/** The built-in node has no automatic mapping, so each field of its form holds an expression. */
function mappedItems(title, url, sizes) {
	const job = manyItems(title, url, sizes);
	const names = Object.keys(job.items[0]);
	const schema = names.map((id) => ({ id, displayName: id, type: 'number', display: true }));
	const value = Object.fromEntries(names.map((id) => [id, `={{ $json.${id} }}`]));
	const changed = (step, parameters, typeVersion) => ({
		...step,
		typeVersion,
		parameters: { ...step.parameters, ...parameters },
	});
	const form = { inputMode: 'manual', parameters: { mappingMode: 'defineBelow', value, schema } };
	return {
		...job,
		peer: changed(job.peer, { ...form, jsonInput: undefined }, 1),
		ours: changed(job.ours, { ...AUTO_MAP, toolParameters: undefined }, 2),
	};
}

module.exports = { PEER, agentRun, echoCall, manyItems, mappedItems, oneCall, range };
