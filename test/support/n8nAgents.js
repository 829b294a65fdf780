// n8n's Agents, which live in a project and not in a workflow. They run a node anew for each call.
const { randomUUID } = require('node:crypto');
const { withSavedCredentials } = require('./workflows');

/**
 * Saves an agent, and gives `chat(message)`, which gives `{ output, events }`: the agent's answer and
 * all that n8n streamed. A chat that n8n ends with an error throws.
 * @param {object} n8n from `sharedN8n()` or `startN8n()`
 * @param {{ model: object, tools: object[] }} agent `startModel(...)`, and nodes from workflows.js
 */
async function createN8nAgent(n8n, { model, tools }) {
	const { nodes } = await withSavedCredentials({ nodes: tools }, n8n.createCredential);
	const name = `Test ${randomUUID()}`;
	const schema = {
		name,
		model: 'openai/gpt-4o',
		credential: (await n8n.createCredential(model.credential)).id,
		instructions: 'Use your tools.',
		tools: nodes.map(asAgentTool),
	};
	const agents = `projects/${(await n8n.rest('GET', 'projects/personal')).id}/agents/v2`;
	const { id } = await n8n.rest('POST', agents, { name, schema });

	async function chat(message = 'Do the task.') {
		const response = await fetch(`${n8n.url}/rest/${agents}/${id}/chat`, {
			method: 'POST',
			headers: { 'content-type': 'application/json', cookie: n8n.cookie, connection: 'close' },
			body: JSON.stringify({ message }),
		});
		const stream = await response.text();
		const events = [...stream.matchAll(/^data: (.*)$/gm)].map(([, data]) => JSON.parse(data));
		const ofType = (wanted) => events.filter(({ type }) => type === wanted);
		if (ofType('error').length > 0 || ofType('done').length === 0) {
			throw new Error(`The chat failed (${response.status}): ${stream.slice(-2000)}`);
		}
		const words = ofType('text-delta').map(({ delta }) => delta);
		return { output: words.join(''), events };
	}
	return { id, chat };
}

const asAgentTool = ({ name, type, typeVersion, parameters, credentials }) => ({
	type: 'node',
	name,
	node: { nodeType: type, nodeTypeVersion: typeVersion, nodeParameters: parameters, credentials },
});

/** One chat with a new agent. The model calls a tool by its node's name, with `_` for a space. */
const runN8nAgent = async (n8n, agent) => (await createN8nAgent(n8n, agent)).chat();

module.exports = { createN8nAgent, runN8nAgent };
