const { randomUUID } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { name: PACKAGE } = require('../../package.json');
const { ROOT } = require('./run');

/** @typedef {ReturnType<typeof import('./n8n-api').createApi>} Api */

const WORKFLOWS = path.join(ROOT, 'examples/workflows');

/**
 * The credential that each kind of node gets, by the start of its type.
 * @param {string} [modelUrl]
 */
function sampleCredentials(modelUrl) {
	const args = JSON.stringify([path.join(ROOT, 'examples/sample-server.js')]);
	const server = { name: 'Sample server', type: 'mcpToolkitStdioApi' };
	const token = { name: 'Token for MCP clients', type: 'httpBearerAuth' };
	const model = { name: 'Stand-in model (a script, no AI)', type: 'openAiApi' };
	return {
		[`${PACKAGE}.`]: { ...server, data: { command: 'node', args } },
		'@n8n/n8n-nodes-langchain.mcpTrigger': { ...token, data: { token: randomUUID() } },
		...(modelUrl && {
			'@n8n/n8n-nodes-langchain.lmChatOpenAi': {
				...model,
				data: { apiKey: 'none', url: modelUrl },
			},
		}),
	};
}

/**
 * Saves each example workflow, with the credentials that it needs to run.
 * @param {Pick<Api, 'rest'>} api
 * @param {string} [modelUrl] of the stand-in model
 * @returns {Promise<Record<string, string>>} the workflows' ids, by file name
 */
async function importExamples(api, modelUrl) {
	const saved = [];
	for (const [nodeType, credential] of Object.entries(sampleCredentials(modelUrl))) {
		const { id, name } = await api.rest('POST', 'credentials', credential);
		saved.push({ nodeType, credentials: { [credential.type]: { id, name } } });
	}

	/** @type {Record<string, string>} */
	const ids = {};
	for (const file of fs.readdirSync(WORKFLOWS)) {
		const workflow = JSON.parse(fs.readFileSync(path.join(WORKFLOWS, file), 'utf8'));
		for (const node of workflow.nodes) {
			node.credentials = saved.find(({ nodeType }) => node.type.startsWith(nodeType))?.credentials;
		}
		ids[file] = (await api.rest('POST', 'workflows', workflow)).id;
	}
	return ids;
}

/**
 * Runs a workflow as the editor does, and gives the function that reads a node's output.
 * @param {Api} api
 * @param {string} id
 * @param {{ name: string, data?: object }} triggerToStartFrom
 */
async function runAsEditor(api, id, triggerToStartFrom) {
	const { executionId } = await api.rest('POST', `workflows/${id}/run`, { triggerToStartFrom });
	const { status, resultData } = await api.waitForExecution(executionId);
	if (status !== 'success') {
		throw new Error(`The example ended with ${status}: ${resultData.error?.message}`);
	}
	/** @type {(node: string) => any[]} */
	const rowsOf = (node) =>
		resultData.runData[node][0].data.main[0].map((/** @type {any} */ item) => item.json);
	return rowsOf;
}

/**
 * Runs the simplest workflow and the simplest agent, and says what they did.
 * @param {Api} api
 * @param {Record<string, string>} ids
 */
async function tryExamples(api, ids) {
	const steps = await runAsEditor(api, ids['list-then-call.json'], { name: 'Start' });
	const chatInput = 'Find me a flat in Lisbon';
	const json = { action: 'sendMessage', sessionId: randomUUID(), chatInput };
	const data = { startTime: 0, executionTime: 0, source: [], data: { main: [[{ json }]] } };
	const agent = await runAsEditor(api, ids['agent-with-toolkit.json'], { name: 'Chat', data });
	const tools = steps('List Tools').map((tool) => tool.name);
	return `List Tools found: ${tools.join(', ')}
Execute Tool, asked for a flat in Bangkok for six, gave:
${JSON.stringify(steps('Execute Tool')[0], null, 2)}

The agent was told "${chatInput}", and answered:
${agent('AI Agent')[0].output}`;
}

module.exports = { importExamples, tryExamples };
