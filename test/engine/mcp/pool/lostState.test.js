const fs = require('node:fs');
const { randomUUID } = require('node:crypto');
const { KeyMarks } = require('../../../../nodes/mcp/pool/keyMarks');
const { processState } = require('../../../../nodes/util');
const { withFields } = require('../../../support/credentials');
const { run } = require('../../../support/engine');
const { sendJson, startPlainServer, tool } = require('../../../support/plainServer');
const { drainPools } = require('../../../support/pools');
const { waitFor, waitUntilGone } = require('../../../support/processes');
const { savingServer } = require('../../../support/savingServer');
const { MODERN, startServer } = require('../../../support/servers');
const { chain, executeTool, mcpClient } = require('../../../support/workflows');
const { hostVariables } = require('../security/steps');
const { calling, keyed, pause, textsOf } = require('./support');

const setHostVariables = hostVariables();
afterEach(drainPools);

const notices = (execution, name = 'Call') =>
	execution.json(name).map(({ serverRestarted }) => serverRestarted);
const told = (cause) => expect.stringMatching(new RegExp(`${cause}.*state is gone`));

/** What another n8n process knows: nothing but what was saved. */
async function restartN8n() {
	await drainPools();
	delete processState().registry;
}

/** Two items are counted, something happens, and they are counted again. */
function countAround(credential, happen) {
	const { step, nodeTypes } = pause(happen);
	const count = (name) => executeTool(name, credential, 'counter');
	return run(chain(count('First'), step, count('Call')), { nodeTypes, items: [{}, {}] });
}

describe('without a Session Key', () => {
	test.each(['execution', 'ready', 'shared'])(
		'a program that died between two steps is told once (reuse: %s)',
		async (reuse) => {
			const { credential, pids } = await startServer({ fields: { reuse } });

			const execution = await countAround(credential, async () => {
				const { trees } = processState().processes;
				const tree = [...trees].find(({ rootPid }) => rootPid === pids()[0]);
				process.kill(pids()[0], 'SIGKILL');
				await waitFor('its end to be seen', () => !trees.has(tree));
			});

			expect(notices(execution, 'First')).toEqual([undefined, undefined]);
			expect(notices(execution)).toEqual([told('had stopped'), undefined]);
		},
	);

	test.each([
		[{ transport: 'http' }, told('had stopped')],
		[{ transport: 'sse' }, told('had stopped')],
		[{ transport: 'http', revision: MODERN }, undefined],
	])('a remote server that restarted is told if it has sessions: %j', async (kind, notice) => {
		const server = await startServer(kind);

		const execution = await countAround(server.credential, async () => {
			await server.stop();
			await startServer({ ...kind, port: server.port });
		});

		expect(notices(execution)).toEqual([notice, undefined]);
	});

	test('an edit of the credential is told, and an override for each item is not', async () => {
		const { credential } = await startServer({ transport: 'http' });
		const [before, after] = [5000, 6000].map((timeout) => ({
			...withFields(credential, { timeout }),
			id: 'edited',
		}));
		const parameters = { operation: 'executeTool', toolName: 'counter', output: 'result' };
		const headersOverride = '=X-Item: {{ $itemIndex }}';
		const { step, nodeTypes } = pause(() => Object.assign(before.data, after.data));
		const workflow = chain(
			mcpClient('First', before, { ...parameters, headersOverride }),
			step,
			mcpClient('Call', before, parameters),
		);

		const execution = await run(workflow, { nodeTypes, items: [{}, {}] });

		expect(textsOf(execution, 'First')).toEqual(['1', '1']);
		expect(notices(execution, 'First')).toEqual([undefined, undefined]);
		expect(notices(execution)).toEqual([told('values have changed'), undefined]);
	});

	test('paging fails where the server is replaced between two pages', async () => {
		let lostSession;
		const server = await startPlainServer({
			tools: [tool('read', { inputSchema: { type: 'object', properties: { offset: {} } } })],
			intercept({ headers, body }, response) {
				const { id, params } = JSON.parse(body || '{}');
				const { offset } = params?.arguments ?? {};
				if (offset > 0) lostSession ??= headers['mcp-session-id'];
				if (lostSession && headers['mcp-session-id'] === lostSession)
					return response.writeHead(404).end();
				const result = { content: [{ type: 'text', text: lostSession ? '[]' : '[{"id":1}]' }] };
				if (offset !== undefined) sendJson(response, 200, { jsonrpc: '2.0', id, result });
			},
		});
		const parameters = { operation: 'executeTool', toolName: 'read', paging: 'offset' };

		const { error } = await run(chain(mcpClient('Call', server.credential(), parameters)));

		expect(error.message).toEqual(told('Page 2.*may not belong together'));
	});

	test('an execution that goes on in another process is told', async () => {
		const { credential } = await startServer({ transport: 'http', fields: { reuse: 'shared' } });

		const execution = await countAround(credential, restartN8n);

		expect(notices(execution)).toEqual([told('another worker'), undefined]);
	});

	test('a shared server that ended between two executions is told', async () => {
		const { credential, pids } = await startServer({
			fields: { reuse: 'shared', idleTimeout: 20 },
		});
		await run(calling(credential, 'counter'));
		await waitUntilGone(pids());

		expect(notices(await run(calling(credential, 'counter')))).toEqual([told('Idle Timeout')]);
	});
});

describe('with a Session Key', () => {
	const countFor = (credential, ...names) =>
		run(chain(keyed('Call', credential, 'counter')), { items: names.map((user) => ({ user })) });

	test('a restart of n8n is told to the keys that had a server', async () => {
		const { credential } = await startServer({ transport: 'http' });
		await countFor(credential, 'ann');

		await restartN8n();

		expect(notices(await countFor(credential, 'ann', 'bob', 'ann'))).toEqual([
			told('n8n was restarted'),
			undefined,
			undefined,
		]);
	});

	test('in queue mode a key that this worker does not know is told once that its server is new', async () => {
		const { credential } = await startServer({ transport: 'http' });
		setHostVariables({ EXECUTIONS_MODE: 'queue' });

		expect(notices(await countFor(credential, 'ann', 'ann'))).toEqual([told('is new'), undefined]);
		expect(notices(await countFor(credential, 'ann'))).toEqual([undefined]);
	});

	test('End Session is no loss to the execution that asked for it', async () => {
		const { credential } = await startServer({ transport: 'http' });
		const options = { sessionKey: 'ann' };
		const count = (name) => keyed(name, credential, 'counter', options);
		const end = mcpClient('End', credential, { operation: 'endSession', options });

		const execution = await run(chain(count('First'), end, count('Call')));

		expect([textsOf(execution), notices(execution)]).toEqual([['1'], [undefined]]);
	});

	test('only the newest keys keep their file', async () => {
		const names = [0, 1, 2].map(() => randomUUID());
		const marks = new KeyMarks(Infinity);
		fs.rmSync(marks.folder, { recursive: true, force: true });
		for (const name of names.slice(0, 2)) marks.set(name, 'here');
		fs.utimesSync(marks.fileOf(names[0]), 1, 1);

		new KeyMarks(2).set(names[2], 'here');

		await waitFor('the oldest to go', () => fs.readdirSync(marks.folder).length === 2);
		expect(names.map((name) => marks.get(name))).toEqual([undefined, 'here', 'here']);
	});
});

test('a server that takes a second to save does so when its execution ends', async () => {
	const { credential, pids, hasSaved } = await savingServer('input');

	await run(calling(credential, 'counter'));

	await waitUntilGone(pids());
	expect(hasSaved()).toBe(true);
});
