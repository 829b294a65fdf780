const { START_TIMEOUT, startN8n } = require('../../../support/n8n');
const { WIRES, startOddServer, timeoutOf } = require('../../../support/oddServers');
const { waitUntilGone } = require('../../../support/processes');
const { chain, executeTool, mcpClient, node } = require('../../../support/workflows');

const MIB = 2 ** 20;
/** A refusal that came only with a time-out would not name its limit. */
const FIELDS = timeoutOf(30_000);
const LISTS = [
	['endless', '1000 pages'],
	['endless and empty', '1000 pages'],
	['endless and wide', '100000 entries'],
	['endless and wordy', '32 MB'],
];

let n8n;
beforeAll(async () => {
	n8n = await startN8n({ nodeFlags: ['--max-old-space-size=512'] });
}, START_TIMEOUT);

describe.each(Object.entries(WIRES))('under a 512 MB heap, over %s', (_, wire) => {
	async function refusalOf(quirks, step) {
		const server = await startOddServer({ ...wire, ...quirks }, FIELDS);
		const { error } = await n8n.run(chain(step(server.credential)));

		const after = await n8n.run(
			chain(executeTool('MCP', (await startOddServer()).credential, 'echo')),
		);
		expect(after.status).toBe('success');
		if (wire.transport === 'stdio') await waitUntilGone(server.pids());
		return error.message;
	}

	const endless = (piece) =>
		refusalOf({}, (credential) => executeTool('MCP', credential, 'endless', { piece }));

	test('an endless message is refused', async () => {
		expect(await endless('x')).toContain('limit of 80 MB');
	});

	if (wire.streamed || wire.transport === 'sse') {
		test('an endless event of short lines is refused', async () => {
			expect(await endless('\ndata:x')).toContain('limit of');
		});
	}

	// Above the transport, only 2026-07-28 HTTP reads lists in a way of its own.
	const lists = wire.transport === 'stdio' || wire.modern ? LISTS : LISTS.slice(-1);
	test.each(lists)('a list that is %s is refused', async (list, limit) => {
		expect(await refusalOf({ list }, (credential) => mcpClient('MCP', credential))).toContain(
			`limit of ${limit}`,
		);
	});

	test('a result of 64 MB passes', async () => {
		const { credential } = await startOddServer(wire, FIELDS);
		const measure = node(
			'Measure',
			'n8n-nodes-base.set',
			{ mode: 'raw', jsonOutput: '={{ { length: $json.result.content[0].text.length } }}' },
			{ typeVersion: 3.4 },
		);
		const workflow = chain(executeTool('MCP', credential, 'big', { bytes: 64 * MIB }), measure);
		// Storing the result is n8n's work, and is left out.
		const ask = await n8n.asFunction({
			...workflow,
			settings: { saveDataSuccessExecution: 'none' },
		});

		expect(await ask()).toEqual([{ length: 64 * MIB }]);
	});
});
