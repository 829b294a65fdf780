// Builders of workflows for both engine.js and n8n.js. Credentials go inline, as `{ type, data }`.
const { name: PACKAGE } = require('../../package.json');
const { CONNECTION_TYPES } = require('./credentials');

const LANGCHAIN = '@n8n/n8n-nodes-langchain';
const AGENT_VERSIONS = [2.2, 3.1];

/** Any node. `settings` are its other keys: typeVersion, onError, credentials, subNodes. */
function node(name, type, parameters = {}, settings = {}) {
	return { name, type, typeVersion: 1, position: [0, 0], parameters, ...settings };
}

const ownNode = (type, typeVersion) => (name, credential, parameters, settings) =>
	node(
		name,
		`${PACKAGE}.${type}`,
		{ connectionType: CONNECTION_TYPES[credential.type], ...parameters },
		{ typeVersion, credentials: { [credential.type]: credential }, ...settings },
	);

/** Each takes (name, credential, parameters, settings), and has the version that the editor adds. */
const mcpClient = ownNode('mcpClient', 2);
const mcpClientTool = ownNode('mcpClientTool', 2);
const mcpToolkit = ownNode('mcpToolkit', 2);
const mcpToolkitTrigger = ownNode('mcpToolkitTrigger', 1);

/** With Output: Full Result, so that a test sees the server's answer as it was sent. */
function executeTool(name, credential, toolName, toolParameters = {}, settings = {}) {
	const parameters = { operation: 'executeTool', toolName, toolParameters, output: 'result' };
	return mcpClient(name, credential, parameters, settings);
}

/** An AI Agent with a scripted model. As another agent's tool: type 'agentTool', version 3 or 2.2. */
function agent(name, { model, tools, version = 3.1, type = 'agent', parameters, settings }) {
	const chatModel = node(
		`${name} Model`,
		`${LANGCHAIN}.lmChatOpenAi`,
		{ model: { __rl: true, mode: 'id', value: 'scripted' }, options: { maxRetries: 0 } },
		// From 1.3 on, the node speaks the Responses API.
		{ typeVersion: 1.2, credentials: { openAiApi: model.credential } },
	);
	return node(
		name,
		`${LANGCHAIN}.${type}`,
		{ promptType: 'define', text: 'Do the task.', options: { maxIterations: 30 }, ...parameters },
		{
			typeVersion: version,
			subNodes: { ai_languageModel: [chatModel], ai_tool: tools },
			...settings,
		},
	);
}

/** The nodes in a row, each with its `subNodes` attached. The input items go to the first. */
function chain(...steps) {
	const workflow = { nodes: [], connections: {} };
	const add = ({ subNodes = {}, ...step }) => {
		workflow.nodes.push(step);
		for (const [kind, members] of Object.entries(subNodes)) {
			for (const member of members) {
				add(member);
				connect(workflow, member.name, step.name, { kind });
			}
		}
	};
	steps.forEach((step, index) => {
		add(step);
		if (index > 0) connect(workflow, steps[index - 1].name, step.name);
	});
	return workflow;
}

function connect({ connections }, from, to, { kind = 'main', output = 0 } = {}) {
	const outputs = ((connections[from] ??= {})[kind] ??= []);
	while (outputs.length <= output) outputs.push([]);
	outputs[output].push({ node: to, type: kind, index: 0 });
}

/** A copy of the workflow that begins with these nodes. */
function startingWith(leadIn, workflow) {
	const lead = chain(...leadIn);
	connect(lead, leadIn.at(-1).name, workflow.nodes[0].name);
	return {
		...workflow,
		nodes: [...lead.nodes, ...workflow.nodes],
		connections: { ...lead.connections, ...workflow.connections },
	};
}

/** A copy in which each inline credential is replaced by the `{ id, name }` that `save` gives. */
async function withSavedCredentials(workflow, save) {
	const nodes = [];
	for (const step of workflow.nodes) {
		const credentials = {};
		for (const [type, credential] of Object.entries(step.credentials ?? {})) {
			credentials[type] = credential.data ? await save(credential) : credential;
		}
		nodes.push({ ...step, credentials });
	}
	return { ...workflow, nodes };
}

module.exports = {
	AGENT_VERSIONS,
	LANGCHAIN,
	PACKAGE,
	agent,
	chain,
	connect,
	executeTool,
	mcpClient,
	mcpClientTool,
	mcpToolkit,
	mcpToolkitTrigger,
	node,
	startingWith,
	withSavedCredentials,
};
