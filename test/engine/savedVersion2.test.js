// Replays the steps, credentials and triggers that release 2a02d0e stored.
const { setTimeout: sleep } = require('node:timers/promises');
const { startSampleServers } = require('../saved/node-version-2');
const credentials = require('../saved/node-version-2/credentials.json');
const steps = require('../saved/node-version-2/steps.json');
const triggers = require('../saved/node-version-2/triggers.json');
const { run } = require('../support/engine');
const { publish } = require('../support/published');
const { chain, mcpClient } = require('../support/workflows');

/** A trigger leaves a second between two readings. */
const TWO_READINGS_MS = 1500;

let samples;

beforeAll(async () => {
	samples = await startSampleServers();
});

describe('a step', () => {
	const having = (key) => steps.filter((step) => key in step).map((step) => [step.node.name, step]);
	const replay = ({ node, items, binary }) => run(chain(samples.nodeOf(node)), { items, binary });
	const fileNames = (items) => items.map(({ binary = {} }) => Object.keys(binary));
	const jsonOf = (items) => items.map(({ json }) => json);

	test.each(having('gives'))('%s gives what it gave', async (name, step) => {
		const gave = samples.filled(step.gives);

		const items = (await replay(step)).items(name);

		// A file and the report of Inspect Server may gain keys. No other output may.
		expect(items).toMatchObject(gave);
		expect(fileNames(items)).toEqual(fileNames(gave));
		if (step.node.parameters.operation !== 'inspectServer') {
			expect(jsonOf(items)).toEqual(jsonOf(gave));
		}
	});

	test.each(having('failsWith'))('%s stops the run', async (_, step) => {
		const { status, error } = await replay(step);

		expect(status).toBe('error');
		expect(error.message).toContain(step.failsWith);
	});

	test.each(having('errorItemWith'))('%s gives an error item', async (name, step) => {
		expect((await replay(step)).json(name)).toMatchObject([
			{ error: expect.stringContaining(step.errorItemWith) },
		]);
	});
});

describe('the pins', () => {
	const pinned = Object.keys(credentials).filter((name) => credentials[name].data.pinnedTools);

	async function inspect(name) {
		const step = mcpClient('Inspect', samples.credentials[name], { operation: 'inspectServer' });
		return (await run(chain(step))).json('Inspect')[0];
	}

	test.each(pinned.filter((name) => name !== 'Changed Since'))('of %s match', async (name) => {
		const { pinnedTools, servers } = await inspect(name);

		expect(pinnedTools).toBe(credentials[name].data.pinnedTools);
		for (const server of servers) expect(server).not.toHaveProperty('instructionsWithheld');
	});

	test('withhold instructions that have changed', async () => {
		expect((await inspect('Changed Since')).servers[0]).toHaveProperty('instructionsWithheld');
	});
});

describe('a trigger with its stored memory', () => {
	const restart = ({ node, staticData }, server) =>
		publish(samples.credentialOf(node, server), node.parameters, {
			saved: staticData,
			activation: 'init',
		});

	async function allEmittedBy(trigger) {
		await trigger.poll();
		await sleep(TWO_READINGS_MS);
		await trigger.close();
		expect(trigger.failures).toEqual([]);
		return trigger.emitted;
	}

	test.each(triggers)('$name emits only what is new', async (sample) => {
		expect(await allEmittedBy(await restart(sample))).toEqual([]);

		const changed = await restart(sample, 'later');
		await changed.untilEvent(1);

		expect(await allEmittedBy(changed)).toEqual(sample.emitsLater);
	});
});
