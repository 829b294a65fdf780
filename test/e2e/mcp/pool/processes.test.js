// The cap on programs, in an n8n of its own with room for three.
const { START_TIMEOUT, startN8n } = require('../../../support/n8n');
const { environmentRows, withFields } = require('../../../support/credentials');
const { isAlive, waitFor, waitUntilGone } = require('../../../support/processes');
const { savingServer } = require('../../../support/savingServer');
const { startServer } = require('../../../support/servers');
const { tinyServer } = require('../../../support/tinyServer');
const { chain, executeTool } = require('../../../support/workflows');
const { keyed, textsOf } = require('../../../engine/mcp/pool/support');

const SETTING = 'N8N_NODES_MCP_MAX_PROCESSES';
jest.setTimeout(START_TIMEOUT);

let n8n;

beforeAll(async () => {
	n8n = await startN8n({ env: { [SETTING]: '3' } });
});

const counting = (credential) => chain(executeTool('Call', credential, 'counter'));
const numbered = (count) => Array.from({ length: count }, (_, n) => ({ n }));

test('130 webhooks at once keep within the cap, and each has a server of its own', async () => {
	const server = tinyServer({ startTimeout: 240_000 });
	const post = await n8n.asFunction(counting(server.credential));

	const answers = await Promise.all(numbered(130).map(() => post()));

	expect(answers.map(([{ result }]) => result.content[0].text)).toEqual(Array(130).fill('1'));
	expect(server.mostAtOnce()).toBeLessThanOrEqual(3);
	await waitUntilGone(server.pids());
});

test('150 items with their own variables keep within the cap', async () => {
	const server = tinyServer(environmentRows({ N: '={{ $json.n }}' }));

	const execution = await n8n.run(counting(server.credential), { items: numbered(150) });

	expect(textsOf(execution)).toEqual(Array(150).fill('1'));
	expect(server.mostAtOnce()).toBe(3);
	await waitUntilGone(server.pids());
});

test('a call waits for servers in use, or fails with the name of the setting', async () => {
	const server = await startServer();
	const slow = await n8n.activate(
		chain(executeTool('Call', server.credential, 'sleep', { ms: 200_000 })),
	);
	const busy = await Promise.all(numbered(3).map(() => slow.start()));
	await waitFor('three calls', () => server.calls().length === 3, 60_000);

	const patient = await n8n.start(counting(server.credential));
	const hasty = await n8n.run(counting(withFields(server.credential, { startTimeout: 700 })));

	expect(hasty.error.message).toMatch(new RegExp(`limit of 3 .*${SETTING}.*Start Timeout`));
	expect(server.pids()).toHaveLength(3);
	await Promise.all(busy.map(({ stop }) => stop()));
	expect(textsOf(await patient.finished())).toEqual(['1']);
	await waitUntilGone(server.pids());
});

test('a spare makes room first, then the key that has been idle longest, which is told', async () => {
	const server = tinyServer();
	const byUser = await n8n.activate(chain(keyed('Call', server.credential, 'counter')));
	const countFor = (...users) => byUser.run(users.map((user) => ({ user })));
	await countFor('ann', 'bob');
	await n8n.run(counting(withFields(server.credential, { reuse: 'ready' })));
	await waitFor('the spare', () => server.pids().length === 4);

	await countFor('eve');
	expect(server.pids().map(isAlive)).toEqual([true, true, false, false, true]);

	await countFor('joe');
	const back = await countFor('bob', 'ann');

	expect(textsOf(back)).toEqual(['2', '1']);
	expect(back.json('Call')[1].serverRestarted).toContain(SETTING);
});

// Last, as it stops n8n.
test('kept servers save when n8n stops, and one that will not end is killed', async () => {
	const cues = ['input', 'SIGTERM', 'nothing'];
	const servers = await Promise.all(cues.map((cue) => savingServer(cue, { reuse: 'shared' })));
	for (const { credential } of servers) await n8n.run(counting(credential));
	const pids = servers.flatMap((server) => server.pids());
	expect(pids.map(isAlive)).toEqual([true, true, true]);

	await n8n.stop();

	await waitUntilGone(pids);
	expect(servers.map(({ hasSaved }) => hasSaved())).toEqual([true, true, false]);
});
