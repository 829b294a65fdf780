// Replays the samples of release 0.1.0 as steps of a workflow.
const { NodeHelpers } = require('n8n-workflow');
const { startSampleServers } = require('../saved/0.1.0');
const credentials = require('../saved/0.1.0/credentials.json');
const steps = require('../saved/0.1.0/steps.json');
const { run } = require('../support/engine');
const { chain } = require('../support/workflows');

let samples;

beforeAll(async () => {
	samples = await startSampleServers();
});

const having = (key) => steps.filter((step) => key in step).map((step) => [step.node.name, step]);
const replay = ({ node, items }) => run(chain(samples.nodeOf(node)), { items });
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

test.each(Object.entries(credentials))('the credential "%s" opens whole', (_, { type, data }) => {
	const name = type[0].toUpperCase() + type.slice(1);
	const { properties } = new (require(`../../credentials/${name}.credentials`)[name])();
	// These are fields of n8n's own OAuth2 credential.
	const { grantType, authUrl, accessTokenUrl, clientId, oauthTokenData, ...own } = data;

	expect(NodeHelpers.getNodeParameters(properties, data, true, false, null, null)).toMatchObject(
		own,
	);
});
