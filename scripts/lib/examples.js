const fs = require('node:fs');
const path = require('node:path');
const { name: PACKAGE } = require('../../package.json');
const { ROOT } = require('./run');

/** @typedef {ReturnType<typeof import('./n8n-api').createApi>} Api */

const WORKFLOWS = path.join(ROOT, 'examples/workflows');

/**
 * Saves each example workflow, with the sample server as the credential of this package's nodes.
 * @param {Pick<Api, 'rest'>} api
 * @returns {Promise<Record<string, string>>} the workflows' ids, by file name
 */
async function importExamples(api) {
	const type = 'mcpToolkitStdioApi';
	const { id, name } = await api.rest('POST', 'credentials', {
		name: 'Sample server',
		type,
		data: { command: 'node', args: JSON.stringify([path.join(ROOT, 'examples/sample-server.js')]) },
	});

	/** @type {Record<string, string>} */
	const ids = {};
	for (const file of fs.readdirSync(WORKFLOWS)) {
		const workflow = JSON.parse(fs.readFileSync(path.join(WORKFLOWS, file), 'utf8'));
		for (const node of workflow.nodes) {
			if (node.type.startsWith(`${PACKAGE}.`)) node.credentials = { [type]: { id, name } };
		}
		ids[file] = (await api.rest('POST', 'workflows', workflow)).id;
	}
	return ids;
}

/**
 * Runs the list-then-call example as the editor's Execute button does.
 * @param {Api} api
 * @param {Record<string, string>} workflowIds
 */
async function runListThenCall(api, workflowIds) {
	const route = `workflows/${workflowIds['list-then-call.json']}/run`;
	const { executionId } = await api.rest('POST', route, { triggerToStartFrom: { name: 'Start' } });
	const { status, resultData } = await api.waitForExecution(executionId);
	if (status !== 'success') {
		throw new Error(`The example ended with ${status}: ${resultData.error?.message}`);
	}
	/** @param {string} node */
	const outputOf = (node) => resultData.runData[node][0].data.main[0][0].json;
	/** @type {{ name: string }[]} */
	const tools = outputOf('List Tools').tools;
	const { structuredContent } = outputOf('Execute Tool').result;
	return { tools: tools.map((tool) => tool.name), result: structuredContent };
}

module.exports = { importExamples, runListThenCall };
