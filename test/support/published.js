// A published MCP Toolkit Trigger in n8n-core's own contexts, in this process. The test is the clock:
// it calls `poll()` where n8n would at the Poll Times.
const { randomUUID } = require('node:crypto');
const { onCleanup } = require('./cleanup');
const { getDecrypted, loadNode, save } = require('./engine');
const { PollContext, TriggerContext } = require('n8n-core');
const { Workflow } = require('n8n-workflow');
const { waitFor } = require('./processes');
const { chain, mcpToolkitTrigger, withSavedCredentials } = require('./workflows');

const additionalData = {
	credentialsHelper: {
		getDecrypted,
		getParentTypes: () => [],
		isCredentialUsableByNode: () => true,
	},
	webhookWaitingBaseUrl: 'http://127.0.0.1/webhook-waiting',
	formWaitingBaseUrl: 'http://127.0.0.1/form-waiting',
	variables: {},
};

async function load(credential, parameters, staticData = {}, { id = randomUUID(), node } = {}) {
	const trigger = mcpToolkitTrigger('Trigger', credential, parameters, node);
	const type = loadNode(trigger.type);
	const workflow = new Workflow({
		id,
		active: true,
		...(await withSavedCredentials(chain(trigger), save)),
		staticData: JSON.parse(JSON.stringify(staticData)),
		nodeTypes: { getByNameAndVersion: () => type },
	});
	return { type, workflow, where: [workflow, workflow.getNode(trigger.name), additionalData] };
}

/** Gives the items that Fetch Test Event shows. */
async function fetchTestEvent(credential, parameters) {
	const { type, where } = await load(credential, parameters);
	return (await type.poll.call(new PollContext(...where, 'manual', 'manual')))?.[0] ?? [];
}

/**
 * @param {object} [options]
 * @param {object} [options.saved] static data, from `saved()` of an earlier one
 * @param {string} [options.activation] `init` at n8n's start
 * @param {string} [options.id] the workflow's
 * @param {object} [options.node] the node's `name` and `id`
 */
async function publish(credential, parameters, { saved, activation = 'activate', ...which } = {}) {
	const { type, workflow, where } = await load(credential, parameters, saved, which);
	const emitted = [];
	const failures = [];
	// As n8n does: on publishing and with each event, and at no other time.
	const saveStaticData = () => (saved = JSON.parse(JSON.stringify(workflow.staticData)));
	const emit = ([items]) => {
		emitted.push(items);
		saveStaticData();
	};
	const how = [...where, 'trigger', activation, emit, undefined];
	const schedules = [];
	let closeFunction;

	async function close() {
		schedules.length = 0;
		await closeFunction?.();
	}

	async function pollIn(context) {
		const output = await type.poll.call(context);
		if (output) emit(output);
		return output?.[0].map(({ json }) => json) ?? [];
	}

	async function register() {
		const listening = new TriggerContext(...how, (error) => failures.push(error));
		({ closeFunction } = await type.trigger.call(listening));
		const polling = new PollContext(...how);
		await pollIn(polling);
		schedules.push(polling);
	}

	// As n8n 2 does with a node that both listens and polls: twice, keeping one way to close it.
	const outcomes = await Promise.allSettled([register(), register()]);
	onCleanup(close);
	if (outcomes.every(({ status }) => status === 'rejected')) {
		await close();
		throw outcomes[0].reason;
	}
	saveStaticData();

	/** One of the Poll Times, on each schedule in turn. Gives the JSON of the items that it emitted. */
	async function poll() {
		const items = [];
		for (const schedule of schedules) items.push(...(await pollIn(schedule)));
		return items;
	}

	/** The JSON of each execution's first item. */
	const events = () => emitted.map(([{ json }]) => json);
	const untilEvent = (count) => waitFor(`event ${count}`, () => events()[count - 1]);
	return { poll, close, emitted, events, untilEvent, failures, saved: () => saved };
}

module.exports = { fetchTestEvent, publish };
