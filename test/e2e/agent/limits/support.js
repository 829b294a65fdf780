const { withFields } = require('../../../support/credentials');
const { call, startModel } = require('../../../support/model');
const { sharedN8n } = require('../../../support/n8n');
const { startServer } = require('../../../support/servers');
const { agent, chain } = require('../../../support/workflows');
const { CALLERS } = require('../../McpToolkit/support');

const n8n = sharedN8n();

/** A server process. `sent()` gives the `[token, tool, arguments]` of each call since the last time. */
async function startShop() {
	const tools = require.resolve('../../../servers/shopTools');
	const server = await startServer({ transport: 'http', tools });
	let seen = 0;
	return {
		credential: (fields) => withFields(server.credential, fields),
		lastSession: () => server.requests('tools/call').at(-1).session,
		sent() {
			const calls = server.requests('tools/call').slice(seen);
			seen += calls.length;
			return calls.map(({ headers, params }) => [
				headers.authorization?.replace('Bearer ', ''),
				params.name,
				params.arguments,
			]);
		},
	};
}

const fixed = (byName) => ({
	fixedArguments: { values: Object.entries(byName).map(([name, value]) => ({ name, value })) },
});

/** Runs the script under that caller. The lead of a sub-agent hands it `forSubAgent(request)`. */
async function runUnder(
	caller,
	tools,
	script,
	{ items, forSubAgent = () => ({}), parameters } = {},
) {
	const model = await startModel(script);
	let top = agent('Agent', { ...CALLERS[caller], model, tools, parameters });
	if (CALLERS[caller].type) {
		const handOver = (request) => call('Agent', forSubAgent(request));
		const lead = { model: await startModel([handOver]), tools: [top] };
		top = agent('Lead', { ...lead, parameters: { text: '=Item {{ $json.number }}' } });
	}
	return { model, execution: await n8n.run(chain(top), { items }) };
}

module.exports = { fixed, runUnder, startShop };
