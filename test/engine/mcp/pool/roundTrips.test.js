const fs = require('node:fs');
const path = require('node:path');
const { tempFolder } = require('../../../support/cleanup');
const { commandCredential, httpCredential } = require('../../../support/credentials');
const { run } = require('../../../support/engine');
const { drainPools } = require('../../../support/pools');
const { MODERN, startServer } = require('../../../support/servers');
const { chain, executeTool, mcpClient, node } = require('../../../support/workflows');
const { callOnce, calling } = require('./support');

afterEach(async () => {
	jest.restoreAllMocks();
	await drainPools();
});

function skipAhead(ms) {
	const { now } = Date;
	jest.spyOn(Date, 'now').mockImplementation(() => now() + ms);
}

describe("a server's revision", () => {
	async function requestsOfNextRun(server, credential = server.credential) {
		const before = server.requests().length;
		expect(await callOnce(credential, 'add', { a: 1, b: 2 })).toBe('3');
		return server
			.requests()
			.slice(before)
			.map(({ method }) => method);
	}
	const WORK = ['tools/list', 'tools/call'];

	test.each([
		[{ transport: 'stdio' }, ['server/discover', 'initialize'], ['initialize']],
		[{ transport: 'http' }, ['server/discover', 'initialize'], ['initialize']],
		[{ transport: 'http', revision: MODERN }, ['server/discover'], []],
	])('is asked for once, %j', async (kind, first, later) => {
		const server = await startServer(kind);

		expect(await requestsOfNextRun(server)).toEqual([...first, ...WORK]);
		expect(await requestsOfNextRun(server)).toEqual([...later, ...WORK]);
	});

	test('is remembered with its transport, where the wrong one was chosen', async () => {
		const server = await startServer({ transport: 'sse' });
		const credential = httpCredential(server.url);
		await requestsOfNextRun(server, credential);

		expect(await requestsOfNextRun(server, credential)).toEqual(['initialize', ...WORK]);
	});

	test('is asked for again after ten minutes', async () => {
		const server = await startServer({ transport: 'http' });
		await requestsOfNextRun(server);

		skipAhead(10 * 60_000);

		expect(await requestsOfNextRun(server)).toContain('server/discover');
	});

	test.each([
		['2025-11-25', MODERN],
		[MODERN, '2025-11-25'],
	])('may go from %s to %s without a failed run', async (from, to) => {
		const before = await startServer({ transport: 'http', revision: from });
		await requestsOfNextRun(before);
		await before.stop();

		const after = await startServer({ transport: 'http', revision: to, port: before.port });

		await requestsOfNextRun(after, before.credential);
		expect(after.calls()).toHaveLength(1);
	});
});

describe("a server's list", () => {
	function changingServer(behaviour, fields) {
		const journal = path.join(tempFolder(), 'journal');
		fs.writeFileSync(journal, '');
		const args = [
			require.resolve('../../../servers/changing-list'),
			journal,
			JSON.stringify(behaviour),
		];
		const count = (method) => fs.readFileSync(journal, 'utf8').split(`"${method}"`).length - 1;
		const credential = commandCredential(process.execPath, args, { reuse: 'shared', ...fields });
		return { credential, listings: () => count('tools/list'), calls: () => count('tools/call') };
	}
	const listing = (credential) =>
		mcpClient('List', credential, { operation: 'listTools', output: 'result' });
	async function namesIn(credential) {
		const [{ tools }] = (await run(chain(listing(credential)))).json('List');
		return tools.map(({ name }) => name);
	}

	test('is kept for its ttlMs, and no longer', async () => {
		const { credential, listings } = changingServer({ ttlMs: 60_000 });
		await callOnce(credential, 'change');

		expect(await namesIn(credential)).toEqual(['read', 'change']);
		expect(listings()).toBe(1);
		skipAhead(60_000);
		expect(await namesIn(credential)).toEqual(['read', 'change', 'added']);
	});

	test.each([{ listChanged: true }, { ttlMs: 60_000 }])(
		'is kept until a notice of change, %j',
		async (behaviour) => {
			const { credential, listings } = changingServer(behaviour);
			await namesIn(credential);
			await namesIn(credential);
			expect(listings()).toBe(1);

			await callOnce(credential, 'change', { announce: true });

			expect(await namesIn(credential)).toEqual(['read', 'change', 'added']);
		},
	);

	test.each([{}, { ttlMs: 0, listChanged: true }])(
		'is asked for at each List Tools where the server promises nothing, %j',
		async (behaviour) => {
			const { credential } = changingServer(behaviour);
			await callOnce(credential, 'change');

			expect(await namesIn(credential)).toEqual(['read', 'change', 'added']);
		},
	);

	test('is not asked for before each call', async () => {
		const { credential, listings, calls } = changingServer({});

		await run(calling(credential, 'read'), { items: [{}, {}, {}, {}, {}] });

		expect([listings(), calls()]).toEqual([1, 5]);
	});

	test('does not hide a tool that is newer than it', async () => {
		const { credential } = changingServer({ ttlMs: 60_000 });
		await callOnce(credential, 'change');

		expect(await callOnce(credential, 'added')).toBe('added');
	});

	test('does not let a pinned tool through that changed unannounced', async () => {
		const behaviour = { ttlMs: 60_000, listChanged: true };
		const inspect = mcpClient('Inspect', changingServer(behaviour).credential, {
			operation: 'inspectServer',
		});
		const [{ pinnedTools }] = (await run(chain(inspect))).json('Inspect');
		const { credential, calls } = changingServer(behaviour, { pinnedTools });

		const { error } = await run(
			chain(
				executeTool('Before', credential, 'read'),
				executeTool('Change', credential, 'change'),
				executeTool('After', credential, 'read'),
			),
		);

		expect(error.message).toMatch(/changed/);
		expect(calls()).toBe(2);
	});

	test('is not touched by a node that changes its input in place', async () => {
		const { credential, listings } = changingServer({ ttlMs: 60_000 });
		const meddler = {
			description: {
				name: 'meddler',
				version: 1,
				inputs: ['main'],
				outputs: ['main'],
				properties: [],
			},
			async execute() {
				this.getInputData()[0].json.tools[0].schema.type = 'meddled';
				return [this.getInputData()];
			},
		};
		const workflow = chain(listing(credential), node('Meddle', 'meddler'));
		expect((await run(workflow, { nodeTypes: { meddler } })).status).toBe('success');

		const [{ tools }] = (await run(chain(listing(credential)))).json('List');

		expect(tools[0].schema.type).toBe('object');
		expect(listings()).toBe(1);
	});
});
