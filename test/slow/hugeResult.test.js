// Results that are small as text and huge once parsed, in an n8n with little memory.
const { startWireServer } = require('../engine/mcp/transport/support');
const { START_TIMEOUT, startN8n } = require('../support/n8n');
const { chain, executeTool, node } = require('../support/workflows');

jest.setTimeout(START_TIMEOUT);

let n8n;

beforeAll(async () => {
	n8n = await startN8n({ nodeFlags: ['--max-old-space-size=1024'] });
});

async function outcomeOf(objects) {
	const result = `{"content":[],"structuredContent":{"rows":[${'{},'.repeat(objects - 1)}{}]}}`;
	const server = await startWireServer(
		'json',
		({ method, id, send }) =>
			method === 'tools/call' && send(`{"jsonrpc":"2.0","id":${id},"result":${result}}`),
	);
	const step = executeTool('MCP', server.credential(), 'pay');
	const jsonOutput = '={{ { outcome: $json.error ?? "taken" } }}';
	const brief = node(
		'Brief',
		'n8n-nodes-base.set',
		{ mode: 'raw', jsonOutput },
		{ typeVersion: 3.4 },
	);
	const call = await n8n.asFunction(chain({ ...step, onError: 'continueRegularOutput' }, brief));
	return (await call())[0].outcome;
}

test('25 million empty objects are refused', async () => {
	expect(await outcomeOf(25_000_000)).toContain('2 million lists and objects');
});

test('n8n outlives a result just within the limit', async () => {
	expect(await outcomeOf(1_999_000)).toBe('taken');
	expect(await outcomeOf(1)).toBe('taken');
});
