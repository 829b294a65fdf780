const { randomUUID } = require('node:crypto');
const example = require('../../../examples/workflows/approval-before-writing.json');
const { call } = require('../../support/model');
const { sharedN8n } = require('../../support/n8n');
const { waitFor } = require('../../support/processes');

const BROWSER =
	'Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/130.0.0.0 Safari/537.36';

const fromExample = (name) => ({
	...example.nodes.find((node) => node.name === name),
	id: randomUUID(),
	webhookId: randomUUID(),
});

/** The example's review in the chat. It needs `chatTrigger` in the workflow. */
const review = (tools) => ({ ...fromExample('Review'), subNodes: { ai_tool: tools } });
const chatTrigger = () => fromExample('Chat');

/** A call as a model makes it behind review. */
const gated = (name, toolParameters, more) =>
	call(name, { toolParameters, hitlParameters: {}, ...more });

/** Presses a button on each message in turn. Gives their texts, and the ended execution. */
async function decide(executionId, decisions) {
	const n8n = sharedN8n();
	const shown = [];
	for (const approved of decisions) {
		const { text, buttons } = await waitFor('a message for the reviewer', async () => {
			const { status, error, runData } = await n8n.waitForExecution(executionId);
			if (status !== 'waiting') throw new Error(`No review (${status}): ${error?.message}`);
			return runData.Review.map((run) => run.data?.ai_tool[0][0].sendMessage).find(Boolean);
		});
		shown.push(text);
		const { link } = buttons.find((button) => button.link.includes(`approved=${approved}`));
		// n8n ignores a click from what looks like a link preview.
		const response = await fetch(link, { headers: { 'user-agent': BROWSER } });
		expect(response.status).toBe(200);
	}
	return { shown, execution: await n8n.waitForExecution(executionId) };
}

module.exports = { chatTrigger, decide, gated, review };
