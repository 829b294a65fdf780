// Replays the tool nodes that release 2a02d0e stored, under both agents.
const { startSampleServers } = require('../saved/node-version-2');
const agents = require('../saved/node-version-2/agents.json');
const { startModel } = require('../support/model');
const { sharedN8n } = require('../support/n8n');
const { AGENT_VERSIONS, agent, chain } = require('../support/workflows');
const { withoutName } = require('./McpToolkit/support');

let samples;

beforeAll(async () => {
	samples = await startSampleServers();
});

const withoutProse = (value) =>
	JSON.parse(JSON.stringify(value), (key, member) => (key === 'description' ? undefined : member));

/** Without the tools for results, which an agent gets once and not from each toolkit. */
const ofServers = (offers) =>
	Object.fromEntries(
		Object.entries(offers).filter(([name]) => !/_(?:read_result|run_script)$/.test(name)),
	);

async function replay({ nodes, items, calls, then = [] }, version) {
	const model = await startModel(calls);
	const tools = nodes.map(samples.nodeOf);
	const workflow = chain(agent('Agent', { version, model, tools }), ...then.map(samples.nodeOf));
	const execution = await sharedN8n().run(workflow, { items });
	expect(execution.json('Agent')).toEqual([{ output: 'Done' }]);
	const offered = model.tools().map(({ name, parameters }) => [name, withoutProse(parameters)]);
	return { execution, model, offered: Object.fromEntries(offered) };
}

describe.each(AGENT_VERSIONS)('AI Agent %s', (version) => {
	test.each(agents)(
		'is offered and gets the same from $name',
		async (sample) => {
			const { execution, offered, model } = await replay(sample, version);

			expect(ofServers(offered)).toEqual(ofServers(sample.offers));
			expect(model.results().map(withoutName)).toEqual(
				sample.calls.map(({ mentions, gives }) =>
					mentions ? expect.stringContaining(mentions) : gives[version],
				),
			);
			for (const words of sample.tells ?? [])
				expect(JSON.stringify(model.tools())).toContain(words);
			if (sample.files) {
				const [{ binary }] = execution.items(sample.then[0].name);
				expect(binary).toMatchObject(sample.files);
			}
		},
		120_000,
	);
});
