// Replays the samples of release 0.1.0 under both agents.
const { startSampleServers } = require('../saved/0.1.0');
const agents = require('../saved/0.1.0/agents.json');
const { tools: serverTools } = require('../saved/0.1.0/server.json');
const { startModel } = require('../support/model');
const { sharedN8n } = require('../support/n8n');
const { AGENT_VERSIONS, agent, chain } = require('../support/workflows');

let samples;

beforeAll(async () => {
	samples = await startSampleServers();
});

const withoutProse = (value) =>
	JSON.parse(JSON.stringify(value), (key, member) => (key === 'description' ? undefined : member));

async function replay({ nodes, calls }, version) {
	const model = await startModel(calls);
	const tools = nodes.map(samples.nodeOf);
	const execution = await sharedN8n().run(chain(agent('Agent', { version, model, tools })));
	expect(execution.json('Agent')).toEqual([{ output: 'Done' }]);
	const offered = model.tools().map(({ name, parameters }) => [name, withoutProse(parameters)]);
	return { model, offered: Object.fromEntries(offered) };
}

describe.each(AGENT_VERSIONS)('AI Agent %s', (version) => {
	test.each(agents)(
		'is offered and gets the same from $name',
		async (sample) => {
			const { offered, model } = await replay(sample, version);

			expect(offered).toEqual(sample.offers);
			expect(model.results()).toEqual(
				samples
					.filled(sample.calls)
					.map(({ mentions, gives }) =>
						mentions ? expect.stringContaining(mentions) : gives[version],
					),
			);
			for (const { name, description } of model.tools()) {
				if (name.endsWith('_book_flat')) expect(description).toContain(serverTools[0].description);
			}
		},
		120_000,
	);
});
