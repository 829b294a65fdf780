const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { NodeHelpers } = require('n8n-workflow');
const { McpToolkitStdioApi } = require('../../../../credentials/McpToolkitStdioApi.credentials');
const { ConnectionScope } = require('../../../../nodes/mcp/pool/connectionScope');
const { clientSettings } = require('../../../../nodes/n8n/credentials/clientSettings');
const { CONNECTION_TYPES } = require('../../../../nodes/n8n/credentials/connectionTypes');
const { tempFolder } = require('../../../support/cleanup');
const { commandCredential, environmentRows, withFields } = require('../../../support/credentials');
const { run, testCredential } = require('../../../support/engine');
const { drainPools } = require('../../../support/pools');
const { isAlive, waitFor, waitUntilGone } = require('../../../support/processes');
const { startServer } = require('../../../support/servers');
const { singleServer } = require('../../../support/singleServer');
const { chain, mcpClient } = require('../../../support/workflows');
const { callOnce, keyed, textsOf } = require('./support');

afterEach(drainPools);

const readyServer = (fields) => startServer({ fields: { reuse: 'ready', ...fields } });
const whoami = async (credential) => JSON.parse(await callOnce(credential, 'whoami'));
const asAnn = (credential, tool) =>
	run(chain(keyed('Call', credential, tool, { sessionKey: 'ann' })));

/** Gives the id of a server that has been listed and never called. */
function spareOf(server) {
	const reached = (method) => server.requests(method).map(({ pid }) => pid);
	const isSpare = (pid) => isAlive(pid) && !reached('tools/call').includes(pid);
	return waitFor('a spare', () => reached('tools/list').find(isSpare));
}

test('an execution or a new key takes the spare for itself, and another is started', async () => {
	const server = await readyServer();
	await callOnce(server.credential, 'counter');
	const first = await spareOf(server);

	expect((await whoami(server.credential)).pid).toBe(first);
	await waitUntilGone(first);

	const second = await spareOf(server);
	expect(JSON.parse(textsOf(await asAnn(server.credential, 'whoami'))[0]).pid).toBe(second);
	await asAnn(server.credential, 'counter');
	const third = await spareOf(server);
	const together = await Promise.all([1, 2].map(() => callOnce(server.credential, 'counter')));

	expect(together).toEqual(['1', '1']);
	await waitUntilGone(third);
	expect(isAlive(second)).toBe(true);
});

test('a spare is listed ahead even if its server announces a change as it starts', async () => {
	const journal = path.join(tempFolder(), 'journal');
	const behaviour = JSON.stringify({ listChanged: true, announcesAtStart: true });
	const args = [require.resolve('../../../servers/changing-list'), journal, behaviour];
	const credential = commandCredential(process.execPath, args, { reuse: 'ready' });
	const requests = () =>
		fs
			.readFileSync(journal, 'utf8')
			.match(/tools\/(?:list|call)/g)
			.join(' ')
			.replaceAll('tools/', '');

	await callOnce(credential, 'read');
	await waitFor('the spare to be listed again', () => requests() === 'list call list list');
	await callOnce(credential, 'read');

	expect(requests()).toMatch(/^list call list list call/);
});

test('a spare ends on an edit and at the idle time-out, and a dead one is passed over', async () => {
	const server = await readyServer();
	const edited = (fields) => ({ ...withFields(server.credential, fields), id: 'edited' });
	const inBangkok = edited(environmentRows({ CITY: 'Bangkok' }));
	await whoami(edited({}));
	const outdated = await spareOf(server);

	expect((await whoami(inBangkok)).env.CITY).toBe('Bangkok');
	await waitUntilGone(outdated);

	const dead = await spareOf(server);
	process.kill(dead, 'SIGKILL');
	await waitUntilGone(dead);
	await sleep(300);
	expect(await callOnce(inBangkok, 'counter')).toBe('1');

	const last = await spareOf(server);
	await whoami(edited({ idleTimeout: 2500 }));
	const started = server.pids().length;
	await waitFor('the next spare', () => server.pids().length > started);
	await waitUntilGone([last, ...server.pids()]);
});

test('a run of its own, as a trigger has, neither takes a spare nor leaves one', async () => {
	const server = await readyServer();
	const type = CONNECTION_TYPES.find(({ value }) => value === 'cmd');
	const credential = { ...server.credential, id: 'watched' };
	const { properties } = new McpToolkitStdioApi();
	const data = NodeHelpers.getNodeParameters(properties, credential.data, true, false, null, null);
	const poll = async () => {
		const own = new ConnectionScope();
		await own.use(clientSettings({ ...credential, data, type }).servers[0], async () => {});
		await own.end();
	};

	await poll();
	await sleep(1200);
	expect(server.pids()).toHaveLength(1);

	await callOnce(credential, 'counter');
	const spare = await spareOf(server);
	await poll();
	expect((await whoami(credential)).pid).toBe(spare);
});

describe('a server that cannot run twice', () => {
	test('is tried once beside the running one, and then gets its spare when that has ended', async () => {
		const server = await singleServer({ reuse: 'ready' });
		await asAnn(server.credential, 'counter');
		await waitFor('the spare to fail', () => server.clashes() > 0);

		expect(textsOf(await asAnn(server.credential, 'counter'))).toEqual(['2']);
		await sleep(1500);
		expect(server.clashes()).toBe(1);

		const end = { operation: 'endSession', options: { sessionKey: 'ann' } };
		await run(chain(mcpClient('End', server.credential, end)));
		const spare = await spareOf(server);
		expect((await whoami(server.credential)).pid).toBe(spare);
		await spareOf(server);
		expect(await testCredential(server.credential)).toMatchObject({ status: 'OK' });
	});

	test('serves executions that follow each other at once', async () => {
		const { credential } = await singleServer();

		for (let turn = 0; turn < 3; turn++) expect(await callOnce(credential, 'counter')).toBe('1');
	});

	test('gets no second spare beside it, if the first has killed it', async () => {
		const server = await singleServer({ reuse: 'ready' }, 'takeover');
		await asAnn(server.credential, 'counter');
		await spareOf(server);

		const [told] = (await asAnn(server.credential, 'counter')).json('Call');
		await sleep(2000);

		expect(told.serverRestarted).toContain('had stopped');
		expect(textsOf(await asAnn(server.credential, 'counter'))).toEqual(['2']);
		expect(server.clashes()).toBe(1);
	});

	test('is not tried beside the running one again after a quiet time', async () => {
		const server = await singleServer({ reuse: 'ready', idleTimeout: 7000 }, 'takeover');
		await asAnn(server.credential, 'counter');
		await spareOf(server);
		await waitUntilGone(server.pids());

		await asAnn(server.credential, 'counter');
		await sleep(2000);

		expect(server.clashes()).toBe(1);
	});
});
