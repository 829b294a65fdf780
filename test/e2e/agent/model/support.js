const { startModel } = require('../../../support/model');
const { sharedN8n } = require('../../../support/n8n');
const { sendJson, startPlainServer } = require('../../../support/plainServer');
const { startServer } = require('../../../support/servers');
const {
	PACKAGE,
	agent,
	chain,
	mcpClientTool,
	mcpToolkit,
	node,
} = require('../../../support/workflows');
const { CALLERS } = require('../../McpToolkit/support');

const AGENTS = ['Agent 2', 'Agent 3'];
const NEWEST = { typeVersion: 2 };

const startModelServer = (options) =>
	startServer({
		transport: 'http',
		tools: require.resolve('../../../servers/modelTools'),
		...options,
	});

const toolkit = (name, credential, parameters) => mcpToolkit(name, credential, parameters, NEWEST);
const toolNode = (name, credential, parameters) =>
	mcpClientTool(name, credential, parameters, NEWEST);
/** It has no credential. */
const getFiles = () =>
	node('Files', `${PACKAGE}.mcpClient`, { operation: 'getAgentFiles' }, NEWEST);

function startInstructingServer(instructions, options) {
	return startPlainServer({
		...options,
		intercept({ body }, response) {
			if (!body.includes('"initialize"')) return;
			const serverInfo = { name: 'plain', version: '1' };
			const capabilities = { tools: {} };
			const result = { protocolVersion: '2025-11-25', capabilities, serverInfo, instructions };
			sendJson(response, 200, { jsonrpc: '2.0', id: JSON.parse(body).id, result });
		},
	});
}

/** Runs an agent between other nodes, and gives the model and the execution. */
async function runBetween(caller, tools, script, { before = [], after = [], items } = {}) {
	const model = await startModel(script);
	const middle = agent('Agent', { ...CALLERS[caller], model, tools, parameters: BY_OWNER });
	const execution = await sharedN8n().run(chain(...before, middle, ...after), { items });
	return { model, execution };
}

const BY_OWNER = { text: '={{ $json.owner ?? "nobody" }}' };
const ownerIn = ({ body }) => {
	const { content } = body.messages.find(({ role }) => role === 'user');
	return typeof content === 'string' ? content : content[0].text;
};

async function download({ id }) {
	const { url, cookie } = sharedN8n();
	const query = new URLSearchParams({ id, action: 'download' });
	const response = await fetch(`${url}/rest/binary-data?${query}`, { headers: { cookie } });
	return Buffer.from(await response.arrayBuffer());
}

module.exports = {
	AGENTS,
	BY_OWNER,
	download,
	getFiles,
	ownerIn,
	runBetween,
	startInstructingServer,
	startModelServer,
	toolNode,
	toolkit,
};
