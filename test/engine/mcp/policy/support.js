const { run } = require('../../../support/engine');
const { startScripted } = require('../../../support/scriptedServer');
const { chain, mcpClient } = require('../../../support/workflows');

const object = (properties) => ({ type: 'object', properties });
const [string, number] = [{ type: 'string' }, { type: 'number' }];

const TOOLS = [
	{
		name: 'pay',
		inputSchema: object({
			amount: number,
			currency: string,
			page: { type: 'integer' },
			to: { type: 'array', items: object({ account: string }) },
		}),
	},
	{ name: 'status', inputSchema: object({}) },
];

/** `sent()` gives the arguments of each call that arrived. */
async function startBank(onCall) {
	const server = await startScripted({
		'tools/list': () => ({ tools: TOOLS }),
		'tools/call': onCall,
	});
	const sent = () => server.received('tools/call').map(({ params }) => params.arguments);
	return { ...server, sent };
}

const limits = (...rows) => ({
	argumentLimits: {
		values: rows.map(([name, rule, value, tools = '']) => ({ tools, name, rule, value })),
	},
});

const payStep = (name, credential, more) =>
	mcpClient(
		name,
		credential,
		{ operation: 'executeTool', toolName: 'pay', toolParameters: '={{ $json.args }}', ...more },
		{ onError: 'continueRegularOutput' },
	);

/** One call of `pay` for each of the arguments. Gives each item's error, if it has one. */
async function pay(credential, calls, more) {
	const items = calls.map((args) => ({ args }));
	const execution = await run(chain(payStep('Pay', credential, more)), { items });
	return execution.json('Pay').map(({ error }) => error);
}

module.exports = { limits, pay, payStep, startBank };
