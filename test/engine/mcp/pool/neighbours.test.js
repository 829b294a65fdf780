// What one execution may see of another on the same shared connection.
const fs = require('node:fs');
const path = require('node:path');
const { tempFolder } = require('../../../support/cleanup');
const { commandCredential } = require('../../../support/credentials');
const { run, start } = require('../../../support/engine');
const { drainPools } = require('../../../support/pools');
const { sendJson, startPlainServer, tool } = require('../../../support/plainServer');
const { waitFor } = require('../../../support/processes');
const { chain, mcpClient } = require('../../../support/workflows');
const { calling } = require('./support');

afterEach(drainPools);

describe("an older server's question", () => {
	const QUESTION = { message: 'How many guests come with Kim?' };
	const declinedIn = (execution) => execution.json('Call')[0].declinedQuestions;

	function askingServer() {
		const journal = path.join(tempFolder(), 'journal');
		fs.writeFileSync(journal, '');
		const args = [require.resolve('../../../servers/asking-beside'), journal];
		return {
			credential: commandCredential(process.execPath, args, { reuse: 'shared' }),
			isWaiting: () => fs.readFileSync(journal, 'utf8').includes('"wait"'),
		};
	}

	test('is quoted to the only execution that has a call open', async () => {
		const execution = await run(calling(askingServer().credential, 'ask', QUESTION));

		expect(declinedIn(execution)).toEqual([{ question: QUESTION.message, fields: ['guests'] }]);
	});

	test('is not quoted where it may belong to another execution', async () => {
		const { credential, isWaiting } = askingServer();
		const other = await start(calling(credential, 'wait'));
		await waitFor('the other call', isWaiting);

		const asked = await run(calling(credential, 'ask', QUESTION));

		const unquoted = [
			{
				question: expect.stringContaining('another execution'),
				fields: ['guests'],
				mayBeForAnotherCall: true,
			},
		];
		expect(declinedIn(await other.finished())).toEqual(unquoted);
		expect(declinedIn(asked)).toEqual(unquoted);
	});
});

test('pins are not checked against a list that was asked for before the call', async () => {
	let holdsNextList = false;
	let release;
	const server = await startPlainServer({
		async intercept({ body }, response) {
			if (!holdsNextList || !body.includes('"tools/list"')) return;
			holdsNextList = false;
			const reply = { jsonrpc: '2.0', id: JSON.parse(body).id, result: { tools: server.tools } };
			await new Promise((resolve) => (release = resolve));
			sendJson(response, 200, reply);
		},
	});
	const inspect = mcpClient('Inspect', server.credential(), { operation: 'inspectServer' });
	const [{ pinnedTools }] = (await run(chain(inspect))).json('Inspect');
	const credential = server.credential({ reuse: 'shared', pinnedTools });
	holdsNextList = true;
	const listing = await start(
		chain(mcpClient('List', credential, { operation: 'listTools', output: 'result' })),
	);
	await waitFor('the slow list', () => release);
	server.tools = [tool('read', { description: 'Changed' })];

	const call = await start(calling(credential, 'read'));
	const asksAgain = () => server.received('tools/list').length === 3;
	await waitFor('a list of its own', asksAgain, 5000).finally(release);

	expect((await call.finished()).error.message).toMatch(/changed/);
	expect(server.calls()).toEqual([]);
	await listing.finished();
});
