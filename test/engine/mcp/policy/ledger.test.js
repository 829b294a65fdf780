const { run } = require('../../../support/engine');
const { Container } = require('@n8n/di');
const { Logger } = require('@n8n/backend-common');
const { httpStatus, rpcError, startScripted, text } = require('../../../support/scriptedServer');
const { chain, mcpClient } = require('../../../support/workflows');
const { limits, pay, payStep, startBank } = require('./support');

const failure = { ...text('No'), isError: true };

describe('the call budget', () => {
	const USED_UP = expect.stringContaining('Max Calls per Execution is 3');

	test('holds for calls made at once, and starts anew with each execution', async () => {
		const bank = await startBank();
		const credential = bank.credential({ maxCalls: 3 });

		for (const total of [3, 6]) {
			const errors = await pay(credential, Array(8).fill({}), { options: { concurrency: 8 } });

			expect(errors.filter(Boolean)).toEqual(Array(5).fill(USED_UP));
			expect(bank.sent()).toHaveLength(total);
		}
	});

	test('is shared by the nodes of one credential, and by no other', async () => {
		const bank = await startBank();
		const [one, other] = [1, 1].map((maxCalls) => bank.credential({ maxCalls }));
		const step = (name, credential) => payStep(name, credential, { toolParameters: { name } });

		await run(chain(step('A', one), step('B', one), step('C', other)));

		expect(bank.sent()).toEqual([{ name: 'A' }, { name: 'C' }]);
	});

	test.each([
		['pages', (_, { count }) => text([count]), { paging: 'page', pageParameter: 'page' }],
		['retries', () => failure, { options: { retries: 5 } }],
	])('counts %s', async (_, onCall, more) => {
		const bank = await startBank(onCall);

		const [error] = await pay(bank.credential({ maxCalls: 2 }), [{}], more);

		expect(error).toContain('Max Calls per Execution is 2');
		expect(bank.sent()).toHaveLength(2);
	});

	test('does not count a refusal', async () => {
		const bank = await startBank();
		const credential = bank.credential({ maxCalls: 1, ...limits(['amount', 'atMost', '1']) });

		await pay(credential, [{ amount: 2 }, { amount: 1 }]);

		expect(bank.sent()).toEqual([{ amount: 1 }]);
	});

	test.each([-1, 'ten', '={{ $json.missing }}'])('%j allows no call', async (maxCalls) => {
		const bank = await startBank();

		const [error] = await pay(bank.credential({ maxCalls }), [{}]);

		expect(error).toContain('Max Calls per Execution');
		expect(bank.sent()).toEqual([]);
	});
});

describe('the audit line', () => {
	let info;
	beforeEach(() => {
		info = jest.spyOn(Container.get(Logger), 'info');
	});
	afterEach(() => {
		info.mockRestore();
		delete process.env.N8N_NODES_MCP_AUDIT;
	});
	const lines = () =>
		info.mock.calls.map(([line]) => line).filter((line) => line.startsWith('mcp-call '));
	const records = () => lines().map((line) => JSON.parse(line.slice('mcp-call '.length)));

	test('is off unless the admin turns it on', async () => {
		await pay((await startBank()).credential(), [{}]);

		expect(lines()).toEqual([]);
	});

	test('tells what came of each call, also of one refused before it was routed', async () => {
		process.env.N8N_NODES_MCP_AUDIT = 'calls';
		const bank = await startBank(
			(_, { count }) => [text('ok'), failure, httpStatus(502)][count - 1],
		);
		const credential = bank.credential(limits(['amount', 'atMost', '1']));

		await pay(credential, [{ amount: 1 }, { amount: 1 }, { amount: 1 }, { amount: 2 }, 'no JSON']);

		const outcomes = records().map(({ outcome }) => outcome);
		expect(outcomes).toEqual(['ok', 'failed', 'unknown', 'refused', 'refused']);
		expect(records()[0]).toEqual({
			executionId: expect.any(String),
			workflowId: 'test-workflow',
			node: 'Pay',
			credentialId: expect.any(String),
			server: credential.data.httpStreamUrl,
			tool: 'pay',
			outcome: 'ok',
			ms: expect.any(Number),
			time: expect.stringMatching(/^\d{4}-.*Z$/),
			resultBytes: JSON.stringify(text('ok')).length,
		});
		expect(
			records()
				.map(({ resultBytes }) => resultBytes)
				.slice(1),
		).toEqual([JSON.stringify(failure).length, null, null, null]);
		expect(records()[4].tool).toBe('pay');
	});

	test('covers resources, links and prompts', async () => {
		process.env.N8N_NODES_MCP_AUDIT = 'arguments';
		const contents = { contents: [{ uri: 'note://1', text: 'Größe' }] };
		const methods = {
			'resources/read': () => contents,
			'prompts/get': () => rpcError(-32602),
			'tools/call': () => ({ content: [{ type: 'resource_link', uri: 'note://2', name: 'Two' }] }),
		};
		const capabilities = { tools: {}, resources: {}, prompts: {} };
		const server = await startScripted(methods, { capabilities });
		const credential = server.credential({ bearerToken: 'token-of-the-bank' });
		const resourceUri = 'note://1?as=token-of-the-bank';
		const prompt = { promptName: 'greet', promptArguments: '{"name": "Kim"}' };

		await run(
			chain(
				mcpClient('Read', credential, { operation: 'readResource', resourceUri }),
				mcpClient(
					'Get',
					credential,
					{ operation: 'getPrompt', ...prompt },
					{ onError: 'continueRegularOutput' },
				),
				mcpClient('Link', credential, {
					operation: 'executeTool',
					toolName: 'work',
					options: { readLinks: true },
				}),
			),
		);

		const resultBytes = Buffer.byteLength(JSON.stringify(contents));
		expect(records()).toMatchObject([
			{ node: 'Read', resource: 'note://1?as=***', outcome: 'ok', resultBytes },
			{ node: 'Get', prompt: 'greet', outcome: 'failed', arguments: { name: 'Kim' } },
			{ node: 'Link', tool: 'work' },
			{ node: 'Link', resource: 'note://2' },
		]);
	});

	test('has the arguments as sent, without secrets, long values or a second line', async () => {
		process.env.N8N_NODES_MCP_AUDIT = 'arguments';
		const credential = (await startBank()).credential({ bearerToken: 'token-of-the-bank' });
		const forged = 'x\nmcp-call {"outcome":"ok"}\r\u2028\u0085\u001b[2K';
		const args = {
			amount: '5',
			password: 'hunter2',
			note: 'my token-of-the-bank',
			[forged]: forged,
		};

		await pay(credential, [{ ...args, long: 'a'.repeat(1e5), many: Array(1e4).fill('b') }]);
		await pay(credential, [{}], { toolName: forged });

		expect(lines()).toHaveLength(2);
		expect(lines().join('')).toMatch(/^[ -~…]{1,4000}$/);
		expect(records()[0].arguments).toMatchObject({ amount: 5, password: '***', note: 'my ***' });
	});
});
