const { waitFor } = require('../../support/processes');
const { chain, mcpToolkitTrigger } = require('../../support/workflows');

const PATIENCE = 120_000;
/** So that only a notice can have started a run. */
const NEVER = { item: [] };
/** n8n allows each entry once a minute. */
const EVERY_FIVE_SECONDS = {
	item: Array.from({ length: 12 }, (_, n) => ({
		mode: 'custom',
		cronExpression: `${n * 5} * * * * *`,
	})),
};

/** Publishes a workflow of one trigger and any later nodes, and waits until n8n has saved its first look. */
async function publishTrigger(n8n, credential, parameters, ...later) {
	const id = await n8n.publish(
		chain(mcpToolkitTrigger('Trigger', credential, parameters), ...later),
	);
	const saved = () => n8n.rest('GET', `workflows/${id}`);
	await waitFor('the first look', async () => (await saved()).staticData, PATIENCE);

	const ended = new Map();
	/** Oldest first. */
	async function executions() {
		const filter = encodeURIComponent(JSON.stringify({ workflowId: id }));
		const { results } = await n8n.rest('GET', `executions?limit=100&filter=${filter}`);
		const ids = results.map((one) => one.id).sort((a, b) => a - b);
		for (const one of ids) if (!ended.has(one)) ended.set(one, await n8n.waitForExecution(one));
		return ids.map((one) => ended.get(one));
	}

	/** The JSON of the items of each run that did not fail. */
	const runs = async () =>
		(await executions()).filter(({ error }) => !error).map((one) => one.json('Trigger'));

	return {
		id,
		saved,
		executions,
		runs,
		untilRun: (count) => waitFor(`run ${count}`, async () => (await runs())[count - 1], PATIENCE),
		unpublish: () => n8n.rest('POST', `workflows/${id}/deactivate`, {}),
	};
}

module.exports = { EVERY_FIVE_SECONDS, NEVER, PATIENCE, publishTrigger };
