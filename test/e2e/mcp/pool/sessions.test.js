const { randomUUID } = require('node:crypto');
const example = require('../../../../examples/workflows/approval-before-writing.json');
const { ensureChromium } = require('../../../../scripts/lib/chromium');
const { call, startModel } = require('../../../support/model');
const { sharedN8n } = require('../../../support/n8n');
const { listen } = require('../../../support/plainServer');
const { isAlive, waitFor, waitUntilGone } = require('../../../support/processes');
const { playwrightServer } = require('../../../support/realServers');
const { startServer } = require('../../../support/servers');
const workflows = require('../../../support/workflows');
const { answers } = require('../../McpToolkit/support');
const {
	ask: askTrigger,
	offerThroughTrigger,
	textOf: replyTo,
} = require('../../McpToolkit/trigger');

const { AGENT_VERSIONS, LANGCHAIN, agent, chain, mcpClient, mcpClientTool, mcpToolkit, node } =
	workflows;
const n8n = sharedN8n();
ensureChromium();

const BY_CHAT = { options: { sessionKey: '={{ $json.sessionId }}' } };
const counting = { operation: 'executeTool', toolName: 'counter', ...BY_CHAT };
const textOf = (execution, name) => execution.json(name)[0].result.content[0].text;

const endSessions = (credential, ...ids) =>
	n8n.run(chain(mcpClient('End', credential, { operation: 'endSession', ...BY_CHAT })), {
		items: ids.map((sessionId) => ({ sessionId })),
	});

/** Publishes a chat, and gives the function that sends it a message as a visitor's page does. */
async function openChat(steps, options = {}) {
	const webhookId = randomUUID();
	const settings = { typeVersion: 1.4, webhookId };
	const trigger = node('Chat', `${LANGCHAIN}.chatTrigger`, { public: true, options }, settings);
	await n8n.publish(chain(trigger, ...steps));
	return (sessionId, chatInput) =>
		waitFor('the chat to exist', async () => {
			const reply = await fetch(`${n8n.url}/webhook/${webhookId}/chat`, {
				method: 'POST',
				headers: { 'content-type': 'application/json' },
				body: JSON.stringify({ action: 'sendMessage', sessionId, chatInput }),
			});
			return reply.status !== 404 && reply.json();
		});
}

/** /login/<name> signs in with a cookie. Each page's title says who is signed in. */
const startSite = () =>
	listen(({ url, headers }, response) => {
		const signingIn = /^\/login\/(\w+)/.exec(url)?.[1];
		if (signingIn) response.setHeader('set-cookie', `user=${signingIn}; Path=/`);
		const user = signingIn ?? /user=(\w+)/.exec(headers.cookie)?.[1] ?? 'nobody';
		response.setHeader('content-type', 'text/html').end(`<title>Account of ${user}</title>`);
	});

test('two chat users each keep their own browser login over three messages', async () => {
	const site = await startSite();
	const { credential } = playwrightServer({ fields: { reuse: 'ready' } });
	const model = await startModel([
		({ body }) => {
			const path = body.messages.findLast(({ role }) => role === 'user').content;
			return call('Web_browser_navigate', { url: site.origin + path });
		},
		({ results }) => /Account of (\w+)/.exec(results[0])?.[1] ?? results[0],
	]);
	const tools = [mcpToolkit('Web', credential, BY_CHAT, { typeVersion: 2 })];
	const parameters = { promptType: 'auto', text: '={{ $json.chatInput }}' };
	const send = await openChat([agent('Agent', { model, tools, parameters })]);
	const who = async (chat, path) => (await send(chat, path)).output;
	const both = (path) => Promise.all([who('chat-1', path), who('chat-2', path)]);

	try {
		expect(await who('chat-1', '/login/ann')).toBe('ann');
		expect(await who('chat-2', '/orders')).toBe('nobody');
		expect(await who('chat-2', '/login/bob')).toBe('bob');
		expect(await both('/orders')).toEqual(['ann', 'bob']);
		expect(await both('/invoices')).toEqual(['ann', 'bob']);

		await endSessions(credential, 'chat-1');

		expect(await both('/orders')).toEqual(['nobody', 'bob']);
	} finally {
		await endSessions(credential, 'chat-1', 'chat-2');
		await n8n.deleteCredential(credential);
	}
}, 300_000);

describe.each(AGENT_VERSIONS)('under Agent %s', (version) => {
	async function ask(tools, script, sessionId) {
		const model = await startModel(script);
		const workflow = chain(agent('Agent', { model, tools, version }));
		return { model, execution: await n8n.run(workflow, { items: [{ sessionId }] }) };
	}

	test("both nodes use the item's key whatever the model says, and tell it of lost state", async () => {
		const { credential, pids } = await startServer();
		const tools = [
			mcpToolkit('Kit', credential, BY_CHAT),
			mcpClientTool('Count', credential, { ...counting, output: 'result' }),
		];
		const asAnn = [call('Kit_counter', { sessionId: 'ann' }), call('Count', { sessionId: 'ann' })];
		await ask(tools, asAnn, 'ann');

		const { model } = await ask(tools, asAnn, 'eve');

		expect(answers(model)[0]).toBe('1');
		expect(model.results()[1]).toContain('"2"');

		process.kill(pids()[0], 'SIGKILL');
		process.kill(pids()[1], 'SIGKILL');
		await waitUntilGone(pids());
		const ann = await ask(tools, asAnn, 'ann');
		const eve = await ask(tools, asAnn.toReversed(), 'eve');

		for (const { model: told } of [ann, eve]) {
			expect(told.results().map((text) => text.includes('state is gone'))).toEqual([true, false]);
		}
		await endSessions(credential, 'ann', 'eve');
		await waitUntilGone(pids());
	});

	test('a key on only one of two nodes with one credential is refused with both names', async () => {
		const { credential, pids } = await startServer();
		const count = mcpClientTool('Count', credential, { ...counting, options: {} });
		const kit = mcpToolkit('Kit', credential, BY_CHAT);

		for (const other of [mcpToolkit('Other', credential), count]) {
			const { execution } = await ask([other, kit], [call('Kit_counter')], 'ann');

			expect(execution.error.message).toContain(
				`"Kit" has a Session Key and "${other.name}" has none`,
			);
		}
		expect(pids()).toEqual([]);
	});

	test('a key that is empty or left to the model starts nothing', async () => {
		const { credential, pids } = await startServer();
		const options = { sessionKey: "={{ $fromAI('key', '', 'string') }}" };

		const empty = await ask([mcpToolkit('Kit', credential, BY_CHAT)], [call('Kit_counter')]);
		const chosen = await ask(
			[mcpClientTool('Count', credential, { ...counting, options })],
			[call('Count', { key: 'ann' })],
			'eve',
		);

		expect(empty.execution.error.message).toContain('Session Key came out empty');
		expect(chosen.model.results()[0]).toContain('Session Key is left to the model');
		expect(pids()).toEqual([]);
	});
});

test('a sub-workflow joins by passing the key', async () => {
	const { credential, pids } = await startServer();
	const start = node(
		'Start',
		'n8n-nodes-base.executeWorkflowTrigger',
		{ inputSource: 'passthrough' },
		{ typeVersion: 1.1 },
	);
	const id = await n8n.publish(
		chain(start, mcpClient('Inner', credential, { ...counting, output: 'result' })),
	);
	const outer = mcpClient('Outer', credential, { ...counting, output: 'result' });
	const key = node('Key', 'n8n-nodes-base.set', {
		values: { string: [{ name: 'sessionId', value: "={{ $('Input').item.json.sessionId }}" }] },
	});
	const sub = node('Sub', 'n8n-nodes-base.executeWorkflow', { workflowId: id });

	const execution = await n8n.run(chain(outer, key, sub), { items: [{ sessionId: 'ann' }] });

	expect(textOf(execution, 'Sub')).toBe('2');
	expect((await endSessions(credential, 'ann')).json('End')).toEqual([{ ended: true }]);
	await waitUntilGone(pids());
});

test('a chat that is built as the approval example leaves no server after its reply', async () => {
	const { credential, pids } = await startServer();
	const model = await startModel([call('Kit_counter')]);
	const reply = example.nodes.find(({ type }) => type === `${LANGCHAIN}.chat`);
	const send = await openChat(
		[
			agent('Agent', { model, tools: [mcpToolkit('Kit', credential)] }),
			{ ...reply, webhookId: randomUUID() },
		],
		{ responseMode: 'responseNodes' },
	);

	const { executionId } = await send('chat-1', 'Count');

	expect((await n8n.waitForExecution(executionId)).status).toBe('waiting');
	expect(answers(model)).toEqual(['1']);
	await waitUntilGone(pids());
});

test("a webhook's answer does not wait for a server that is slow to end", async () => {
	const server = await startServer();
	const parameters = { operation: 'executeTool', toolName: 'start_child' };
	const post = await n8n.asFunction(
		chain(mcpClient('Call', server.credential, { ...parameters, output: 'result' })),
	);

	await post();

	// It ignores SIGTERM, and so has seconds to live.
	const [{ child }] = server.events('child');
	expect(isAlive(child)).toBe(true);
	await waitUntilGone([child, ...server.pids()]);
});

test("under the MCP Server Trigger, Session Key's default lists the tools, and a call says what to do", async () => {
	const server = await startServer({ transport: 'http' });
	const kit = mcpToolkit('Kit', server.credential, BY_CHAT);
	const client = await (await offerThroughTrigger(n8n, [kit]))();

	expect(await replyTo(askTrigger(client, 'Kit_counter'))).toContain('remove Session Key');
	expect(server.calls()).toEqual([]);
});

test('a request to the MCP Server Trigger takes the spare', async () => {
	const server = await startServer({ fields: { reuse: 'ready', idleTimeout: 5000 } });
	const client = await (await offerThroughTrigger(n8n, [mcpToolkit('Kit', server.credential)]))();
	const served = [];

	await waitFor('a server that was there before its request', async () => {
		const started = server.pids();
		served.push(JSON.parse(await replyTo(askTrigger(client, 'Kit_whoami'))).pid);
		return started.includes(served.at(-1));
	});

	expect(new Set(served).size).toBe(served.length);
	await waitUntilGone(served);
});
