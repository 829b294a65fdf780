const { commandCredential, configCredential } = require('../../support/credentials');
const { call } = require('../../support/model');
const { sharedN8n } = require('../../support/n8n');
const { waitUntilGone } = require('../../support/processes');
const { PACKAGE, mcpToolkit } = require('../../support/workflows');
const {
	answers,
	callByName,
	offeredNames,
	runAgent,
	startAgent,
	startAgentServer,
} = require('./support');

const n8n = sharedN8n();
const AGENTS = ['Agent 2', 'Agent 3'];
const selected = (...includeTools) => ({ include: 'selected', includeTools });
const except = (...excludeTools) => ({ include: 'except', excludeTools });
const errorsOf = (execution, name) => execution.runData[name].map(({ error }) => error?.message);

describe('the choice of tools', () => {
	test("the editor's list has the server's tools as inert text, and leaves no process", async () => {
		const server = await startAgentServer({
			tools: require.resolve('../../servers/markupTools'),
			fields: { blockedTools: 'count*' },
		});

		const options = await n8n.rest('POST', 'dynamic-node-parameters/options', {
			nodeTypeAndVersion: { name: `${PACKAGE}.mcpToolkit`, version: 2 },
			path: 'parameters.includeTools',
			methodName: 'getTools',
			currentNodeParameters: { connectionType: 'cmd', include: 'selected' },
			credentials: { [server.credential.type]: await n8n.createCredential(server.credential) },
		});

		expect(options).toContainEqual({ name: 'add', value: 'add', description: 'Adds two numbers' });
		expect(options.find(({ value }) => value === 'bold').description).toBe('&#60;b&#62;Bold');
		expect(options.filter(({ value }) => /counter|[={]/.test(value))).toEqual([]);
		await waitUntilGone(server.pids());
	});

	test('two nodes split one server, and share its state', async () => {
		const server = await startAgentServer();
		const tools = [
			mcpToolkit('Few', server.credential, selected('counter', 'add')),
			mcpToolkit('Rest', server.credential, except('add')),
		];

		const { model } = await runAgent('Agent 3', tools, [call('Few_counter'), call('Rest_counter')]);

		const names = offeredNames(model);
		expect(names.filter((name) => name.startsWith('Few_'))).toEqual([
			'Few_add',
			'Few_counter',
			'Few_read_result',
			'Few_run_script',
		]);
		expect(names).not.toContain('Rest_add');
		expect(answers(model)).toEqual(['1', '2']);
	});

	test.each([
		['Agent 2', selected('read_note', 'add')],
		['Agent 3', except('delete_note')],
	])('binds search, calls and suggested names under %s', async (caller, choice) => {
		const server = await startAgentServer();

		const { model } = await runAgent(
			caller,
			[mcpToolkit('Kit', server.credential, { exposure: 'search', ...choice })],
			[
				call('Kit_search_tools', { query: 'delete a note' }),
				call('Kit_search_tools', { query: '' }),
				callByName('delete_notes', { id: '1' }),
				callByName('delete_note', { id: '1' }),
			],
		);

		const [found, index, near, exact] = answers(model);
		expect(found).toContain('read_note');
		expect(found + index + JSON.stringify(model.tools())).not.toContain('delete_note');
		expect(near).toContain('There is no tool named "delete_notes"');
		expect(near).not.toMatch(/delete_note\b/);
		expect(exact).toContain('There is no tool named "delete_note"');
		expect(server.calls()).toEqual([]);
	});

	test('a selected tool that is gone is reported, and the others work', async () => {
		const server = await startAgentServer();
		const tools = [mcpToolkit('Kit', server.credential, selected('counter', 'renamed'))];

		const { model, execution } = await runAgent('Agent 3', tools, [call('Kit_counter')]);

		expect(answers(model)).toEqual(['1']);
		expect(errorsOf(execution, 'Kit')).toEqual([expect.stringContaining(': renamed.'), undefined]);
	});

	test('an empty selection is an error, and not all tools', async () => {
		const server = await startAgentServer();
		const tools = [mcpToolkit('Kit', server.credential, selected())];

		const { execution } = await startAgent('Agent 3', tools, []);

		expect(execution.error.message).toContain('No tool is selected');
	});
});

describe.each(AGENTS)('a stopped server under %s', (caller) => {
	test('fails the run with its cause', async () => {
		const tools = [mcpToolkit('Kit', commandCredential('no-such-mcp-program'))];

		const { execution, model } = await startAgent(caller, tools, []);

		expect(execution.status).toBe('error');
		expect(execution.error.message).toContain('no-such-mcp-program');
		expect(errorsOf(execution, 'Kit')).toEqual([execution.error.message]);
		expect(model.requests).toEqual([]);
	});

	test('costs only its tools when it may be skipped, and is logged once', async () => {
		const [stopped, running] = [
			await startAgentServer({ transport: 'http' }),
			await startAgentServer(),
		];
		await stopped.stop();
		const tools = [
			mcpToolkit('Down', stopped.credential, { options: { skipUnreachable: true } }),
			mcpToolkit('Up', running.credential, selected('counter')),
		];

		const { model, execution } = await runAgent(caller, tools, [
			call('Up_counter'),
			call('Up_counter'),
		]);

		expect(execution.status).toBe('success');
		expect(offeredNames(model)).toEqual(['Up_counter', 'Up_read_result', 'Up_run_script']);
		expect(answers(model)).toEqual(['1', '2']);
		expect(errorsOf(execution, 'Down')).toEqual([
			expect.stringMatching(new RegExp(`went on without.*${stopped.port}`, 's')),
		]);
	});
});

test('a pasted configuration offers the servers that answer, and names the one that does not', async () => {
	const { command, args } = await startAgentServer();
	const credential = configCredential({
		mcpServers: { notes: { command, args }, broken: { command: 'no-such-mcp-program' } },
	});

	const { model, execution } = await runAgent(
		'Agent 3',
		[mcpToolkit('Kit', credential, except('delete_note'))],
		[call('Kit_notes__add', { a: 2, b: 3 })],
	);

	expect(answers(model)).toEqual(['5']);
	expect(offeredNames(model)).not.toContain('Kit_notes__delete_note');
	expect(errorsOf(execution, 'Kit')[0]).toMatch(/server "broken".*no-such-mcp-program/s);
});
