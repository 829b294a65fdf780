const { ConnectionScope } = require('../../../../nodes/mcp/pool/connectionScope');
const { callTool } = require('../../../../nodes/mcp/call/callTool');
const { clientSettings } = require('../../../../nodes/n8n/credentials/clientSettings');
const { CONNECTION_TYPES } = require('../../../../nodes/n8n/credentials/connectionTypes');
const { onCleanup } = require('../../../support/cleanup');
const { configCredential, environmentRows, withFields } = require('../../../support/credentials');
const { run, start, testCredential } = require('../../../support/engine');
const { drainPools } = require('../../../support/pools');
const { isAlive, waitFor, waitUntilGone } = require('../../../support/processes');
const { MODERN } = require('../../../support/servers');
const { chain } = require('../../../support/workflows');
const { callOnce, calling, createGate, keyed, sharedServer, textsOf } = require('./support');

afterEach(drainPools);

const edited = ({ credential }, fields) => ({ ...withFields(credential, fields), id: 'edited' });
const inCity = (server, city) => edited(server, environmentRows({ CITY: city }));

function callUntilSuccess(credential) {
	const succeeds = async () => (await run(calling(credential, 'echo'))).status === 'success';
	return waitFor('a call to succeed', succeeds, 20_000);
}

describe('a shared program whose credential is edited', () => {
	test('ends when the credential no longer shares it', async () => {
		const server = await sharedServer();
		await callOnce(edited(server, {}), 'echo');

		await callOnce(edited(server, { reuse: 'execution' }), 'echo');

		expect(isAlive(server.pids()[0])).toBe(false);
	});

	test('is not ended by a test of values that are not saved', async () => {
		const server = await sharedServer();
		await callOnce(inCity(server, 'Lisbon'), 'counter');

		expect(await testCredential(inCity(server, 'Bangkok'))).toMatchObject({ status: 'OK' });

		expect(await callOnce(inCity(server, 'Lisbon'), 'counter')).toBe('2');
	});

	test('ends when a URL takes its place', async () => {
		const { command, args, pids } = await sharedServer();
		const { url } = await sharedServer({ transport: 'http' });
		const pasted = (files) => ({
			...configCredential({ mcpServers: { files } }, { reuse: 'shared' }),
			id: 'edited',
		});
		await callOnce(pasted({ command, args }), 'echo');

		await callOnce(pasted({ url }), 'echo');

		expect(pids().map(isAlive)).toEqual([false]);
	});

	test('is not ended by an agent that still holds the values from before', async () => {
		const server = await sharedServer();
		const type = CONNECTION_TYPES.find(({ value }) => value === 'cmd');
		const held = clientSettings({ ...inCity(server, 'Lisbon'), type });
		const agentCalls = () => callTool(new ConnectionScope(), held, { name: 'echo', args: {} });
		await agentCalls();
		await callOnce(inCity(server, 'Bangkok'), 'counter');

		await agentCalls();

		await waitUntilGone(server.pids()[2]);
		expect(await callOnce(inCity(server, 'Bangkok'), 'counter')).toBe('2');
	});

	test('is kept when the edit is undone, and the other ends', async () => {
		const server = await sharedServer();
		const { file, open } = createGate();
		const underWay = await start(calling(inCity(server, 'Lisbon'), 'gate', { file }));
		await waitFor('the call', () => server.calls().length === 1);
		await callOnce(inCity(server, 'Bangkok'), 'echo');

		await callOnce(inCity(server, 'Lisbon'), 'counter');
		open();
		await underWay.finished();

		await waitUntilGone(server.pids()[1]);
		expect(await callOnce(inCity(server, 'Lisbon'), 'counter')).toBe('2');
	});
});

test("a batch of keys that began before an edit does not end a later key's program", async () => {
	const server = await sharedServer({ fields: { reuse: 'execution' } });
	const { file, open } = createGate();
	const step = keyed('Call', inCity(server, 'Lisbon'), 'gate');
	step.parameters.toolParameters = JSON.stringify({ file });
	const batch = await start(chain(step), { items: [{ user: 'ann' }, { user: 'cy' }] });
	await waitFor('the call', () => server.calls().length === 1);
	const asBob = chain(keyed('Call', inCity(server, 'Bangkok'), 'counter', { sessionKey: 'bob' }));
	await run(asBob);

	open();

	expect((await batch.finished()).status).toBe('success');
	expect(textsOf(await run(asBob))).toEqual(['2']);
});

test('a shared program starts only when all of the one before it has gone', async () => {
	const server = await sharedServer();
	const child = Number(await callOnce(server.credential, 'start_child'));
	process.kill(server.pids()[0], 'SIGKILL');
	await waitUntilGone(server.pids());

	await callUntilSuccess(server.credential);

	expect(isAlive(child)).toBe(false);
});

describe('after a time-out on a shared connection', () => {
	const fields = { timeout: 1500 };

	test('a program that has hung is replaced', async () => {
		const server = await sharedServer({ fields });
		await callOnce(server.credential, 'counter');
		const [hung] = server.pids();
		process.kill(hung, 'SIGSTOP');
		onCleanup(() => isAlive(hung) && process.kill(hung, 'SIGKILL'));

		await callUntilSuccess(server.credential);

		expect(server.pids().map(isAlive)).toEqual([false, true]);
	});

	test('a program that still answers keeps its state', async () => {
		const server = await sharedServer({ fields });
		await callOnce(server.credential, 'counter');

		for (let round = 0; round < 3; round++) {
			const { error } = await run(calling(server.credential, 'sleep', { ms: 50_000 }));
			expect(error.message).toContain('did not answer');
		}

		expect(await callOnce(server.credential, 'counter')).toBe('2');
	});
});

test.each([
	['2025-11-25', MODERN],
	[MODERN, '2025-11-25'],
])('a shared connection follows its server from %s to %s', async (from, to) => {
	const before = await sharedServer({ transport: 'http', revision: from });
	await callOnce(before.credential, 'echo');
	await before.stop();
	const after = await sharedServer({ transport: 'http', revision: to, port: before.port });

	await callUntilSuccess(before.credential);

	expect(after.requests(to === MODERN ? 'server/discover' : 'initialize')).toHaveLength(1);
});
