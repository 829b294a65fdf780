const { configCredential } = require('../../../support/credentials');
const { run } = require('../../../support/engine');
const { startScripted } = require('../../../support/scriptedServer');
const { chain, mcpClient, node } = require('../../../support/workflows');

const urlOf = (server) => ({ url: server.credential().data.httpStreamUrl });

afterEach(() => jest.restoreAllMocks());

/** Steps that put the clock forward by their `seconds`. */
function timeSkips() {
	const { now } = Date;
	let skipped = 0;
	jest.spyOn(Date, 'now').mockImplementation(() => now() + skipped);
	const skip = {
		description: {
			name: 'skip',
			version: 1,
			inputs: ['main'],
			outputs: ['main'],
			properties: [{ name: 'seconds', type: 'number', default: 0 }],
		},
		async execute() {
			skipped += this.getNodeParameter('seconds', 0) * 1000;
			return [this.getInputData()];
		},
	};
	return { skip };
}

test('a pasted server that times out on a list is tried again after a pause, which doubles', async () => {
	const steady = await startScripted();
	const shaky = await startScripted({
		'tools/list': (_, { count }) => (count <= 2 ? new Promise(() => {}) : undefined),
	});
	const credential = configCredential(
		{ mcpServers: { steady: urlOf(steady), shaky: urlOf(shaky) } },
		{ timeout: 2000 },
	);
	// Code that loads on first use would take up that time.
	await run(
		chain(mcpClient('Load', steady.credential(), { operation: 'listTools', output: 'result' })),
	);
	const waits = [0, 0, 6, 6, 6];
	const steps = waits.flatMap((seconds, n) => [
		node(`Skip ${n}`, 'skip', { seconds }),
		mcpClient(`List ${n}`, credential, { operation: 'listTools', output: 'result' }),
	]);

	const execution = await run(chain(...steps), { nodeTypes: timeSkips() });

	const lists = waits.map((_, n) => execution.json(`List ${n}`)[0]);
	expect(lists.map(({ tools }) => tools.length)).toEqual([1, 1, 1, 1, 2]);
	expect(lists[1].unreachableServers).toEqual([expect.objectContaining({ server: 'shaky' })]);
	expect(shaky.received('tools/list')).toHaveLength(3);
});
