const { processState } = require('../../../../nodes/util');
const { configCredential, environmentRows, withFields } = require('../../../support/credentials');
const { run } = require('../../../support/engine');
const { drainPools } = require('../../../support/pools');
const { isAlive, waitFor, waitUntilGone } = require('../../../support/processes');
const { startServer } = require('../../../support/servers');
const { chain, mcpClient } = require('../../../support/workflows');
const { GATE_TOOLS, callOnce, keyed, pause, textsOf } = require('./support');

afterEach(drainPools);

const users = (...names) => ({ items: names.map((user) => ({ user })) });
const countFor = (credential, ...names) =>
	run(chain(keyed('Call', credential, 'counter')), users(...names));
const counts = async (...call) => textsOf(await countFor(...call));
const ending = (credential, options = { sessionKey: '={{ $json.user }}' }) =>
	chain(mcpClient('End', credential, { operation: 'endSession', options }));

test.each([
	['stdio', 'execution'],
	['http', 'shared'],
	['sse', 'ready'],
])(
	'over %s, reused as "%s", each key has one connection until End Session',
	async (transport, reuse) => {
		const server = await startServer({ transport, fields: { reuse } });
		const { credential } = server;

		expect(await counts(credential, 'ann', 7, 'ann')).toEqual(['1', '1', '2']);
		expect(await counts(credential, '7', 'ann')).toEqual(['2', '3']);
		expect(await callOnce(credential, 'counter')).toBe('1');
		expect(await counts(withFields(credential, {}), 'ann')).toEqual(['1']);

		const ended = await run(ending(credential), users('ann', 'nobody'));

		expect(ended.json('End')).toEqual([{ ended: true }, { ended: false }]);
		if (transport === 'stdio') await waitUntilGone(server.pids()[0]);
		else await waitFor('the session to end', () => server.events('session-end').length > 0);
		const after = await countFor(credential, 'ann', 7);
		expect(textsOf(after)).toEqual(['1', '3']);
		expect(after.json('Call').map(Object.keys)).toEqual([['result'], ['result']]);
	},
);

test('a key that names nobody is refused before a server starts', async () => {
	const server = await startServer({ fields: { reuse: 'shared' } });
	const errorWith = async (sessionKey, json = {}) => {
		const parameters = { operation: 'listTools', options: { sessionKey } };
		const workflow = chain(mcpClient('List', server.credential, parameters));
		return (await run(workflow, { items: [json] })).error?.message;
	};

	for (const key of ['', ' ', '={{ $json.sessionId }}', '=chat-{{ $json.id }}', '={{ null }}']) {
		expect([key, await errorWith(key)]).toEqual([key, expect.stringContaining('came out empty')]);
	}
	expect(await errorWith('={{ $json.user }}', { user: { id: 1 } })).toContain('neither text');
	expect(await errorWith('={{ `${$json.user}` }}')).toContain('missing value');
	const byTwo = '={{ $json.firm }}-{{ $json.user }}';
	expect(await errorWith(byTwo, { firm: 'acme' })).toContain('came out empty');
	expect(await errorWith(byTwo, { firm: 'acme', user: null })).toContain('came out empty');
	expect(await errorWith("={{ 'chat-' + $json.id }}")).toContain('missing value');
	expect(await errorWith("={{ 'chat_' + $json.id }}", { id: null })).toContain('missing value');
	for (const key of ['={{ $json.a + "@acme.io" }}', '={{ $json.a + "web" }}', '={{ $json.b }}'])
		expect(await errorWith(key, { b: 'undefined-web' })).toContain('missing value');
	expect(await errorWith('={{ $json.sessionId }}')).toContain('press Open chat');
	expect(await errorWith('={{ $json.id }}', { id: 2 ** 60 })).toContain('too long to be exact');
	for (const key of ['{{ $json.sessionId }}', '=$json.sessionId'])
		expect(await errorWith(key, { sessionId: 's1' })).toContain('as fixed text');
	expect((await run(ending(server.credential, {}))).error.message).toContain('add Session Key');
	expect(server.pids()).toEqual([]);
});

test('a real name that holds the word for a missing value is a key', async () => {
	const { credential } = await startServer({ transport: 'http' });
	const names = ['kim@undefined.io', 'kim.undefined@acme.io', 'kim@dev.null', 'undefinedbehavior'];
	const joined = keyed('Call', credential, 'counter', { sessionKey: '={{ "a:" + $json.user }}' });

	expect(await counts(credential, ...names)).toEqual(['1', '1', '1', '1']);
	expect(textsOf(await run(chain(joined), users(names[0])))).toEqual(['1']);
});

test('a key of several parts is the same as that key given whole', async () => {
	const { credential } = await startServer();
	const sessionKey = '={{ $json.firm }}-{{ $json.user }}';
	const items = [0, 'annull', 0].map((user) => ({ firm: 'acme', user }));

	const byParts = await run(chain(keyed('Call', credential, 'counter', { sessionKey })), { items });

	expect(textsOf(byParts)).toEqual(['1', '1', '2']);
	expect(await counts(credential, 'acme-0')).toEqual(['3']);
});

test('a key lasts through its execution and then its idle time, and its next call is told once', async () => {
	const server = await startServer({ fields: { idleTimeout: 20 } });
	const count = (name) => keyed(name, server.credential, 'counter', { sessionKey: 'ann' });
	const { step, nodeTypes } = pause(() => new Promise((resolve) => setTimeout(resolve, 200)));

	const first = await run(chain(count('First'), step, count('Call')), { nodeTypes });
	await waitUntilGone(server.pids());
	const next = await countFor(server.credential, 'ann', 'ann');

	expect([...textsOf(first), ...textsOf(next)]).toEqual(['2', '1', '2']);
	expect(next.json('Call').map(({ serverRestarted }) => serverRestarted)).toEqual([
		expect.stringMatching(/Idle Timeout.*state is gone/),
		undefined,
	]);
});

test('a crash and an edit are told too, also by a call that fails', async () => {
	const server = await startServer();
	const inCity = (city) => ({
		...withFields(server.credential, environmentRows({ CITY: city })),
		id: 'edited',
	});
	await countFor(inCity('Lisbon'), 'ann');

	const [edited] = (await countFor(inCity('Bangkok'), 'ann')).json('Call');

	expect(edited.serverRestarted).toContain("credential's values have changed");
	expect(server.pids().map(isAlive)).toEqual([false, true]);

	const watched = processState().processes.trees.size;
	process.kill(server.pids()[1], 'SIGKILL');
	await waitFor('its end to be seen', () => processState().processes.trees.size < watched);
	const { error } = await run(chain(keyed('Call', inCity('Bangkok'), 'fail')), users('ann'));

	expect(error.message).toMatch(/The fixture refused.*had stopped.*state is gone/s);
});

describe('lost state is told though the try that learnt of it is thrown away', () => {
	async function afterIdling(tool, options, settings) {
		const server = await startServer({ tools: GATE_TOOLS, fields: { idleTimeout: 20 } });
		await countFor(server.credential, 'ann');
		await waitUntilGone(server.pids());
		const step = keyed('Call', server.credential, tool, { sessionKey: 'ann', ...options });
		return run(chain({ ...step, ...settings }), users('ann', 'ann'));
	}

	describe.each([
		['Retries', { retries: 1 }, {}],
		['Retry On Fail', {}, { retryOnFail: true, maxTries: 2, waitBetweenTries: 1 }],
	])('by %s', (_, options, settings) => {
		test('in the item', async () => {
			const { json } = await afterIdling('second_try', options, settings);

			expect(json('Call').map(({ serverRestarted }) => serverRestarted)).toEqual([
				expect.stringContaining('state is gone'),
				undefined,
			]);
		});

		test('in the last error', async () => {
			const { error } = await afterIdling('fail', options, settings);

			expect(error.message.match(/state is gone/g)).toHaveLength(1);
		});
	});
});

test('keys with their own variables leave each other alone, and End Session needs only the key', async () => {
	const server = await startServer();
	const byCity = environmentRows({ CITY: '={{ $json.city ?? "none" }}' });
	const credential = withFields(server.credential, byCity);
	const items = [
		{ user: 'ann', city: 'Lisbon' },
		{ user: 'bob', city: 'Bangkok' },
	];

	const counted = await run(chain(keyed('Call', credential, 'counter')), {
		items: [...items, ...items],
	});
	await run(ending(credential), users('ann'));

	expect(textsOf(counted)).toEqual(['1', '1', '2', '2']);
	await waitUntilGone(server.pids()[0]);
	expect(isAlive(server.pids()[1])).toBe(true);
});

test('End Session ends each pasted server', async () => {
	const { command, args, pids } = await startServer();
	const credential = configCredential({
		mcpServers: { a: { command, args }, b: { command, args } },
	});
	const listing = { operation: 'listTools', options: { sessionKey: 'ann' } };
	await run(chain(mcpClient('List', credential, listing)));

	await run(ending(credential), users('ann'));

	expect(pids()).toHaveLength(2);
	await waitUntilGone(pids());
});

test('a renewed OAuth token keeps the session of a key, but takes no spare of the old one', async () => {
	const server = await startServer({ transport: 'http' });
	const signedIn = (access_token) => ({
		type: 'mcpToolkitOAuth2Api',
		id: 'oauth',
		data: { serverUrl: server.url, reuse: 'ready', oauthTokenData: { access_token } },
	});
	await counts(signedIn('first-token'), 'ann');
	await waitFor('the spare', () => server.requests('tools/list').length === 2);

	expect(await counts(signedIn('second-token'), 'ann', 'bob')).toEqual(['2', '1']);

	const tokens = server.requests('initialize').map(({ headers }) => headers.authorization);
	expect(tokens.slice(0, 3)).toEqual(['first', 'first', 'second'].map((n) => `Bearer ${n}-token`));
});
