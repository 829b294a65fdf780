// The limits in a real n8n, against servers of other makers.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { answers } = require('../e2e/McpToolkit/support');
const { startMongodb } = require('../support/backends/mongodb');
const { onCleanup } = require('../support/cleanup');
const { commandCredential, withFields } = require('../support/credentials');
const { call, startModel } = require('../support/model');
const { sharedN8n } = require('../support/n8n');
const { agent, chain, mcpToolkit } = require('../support/workflows');

const { obsidian } = JSON.parse(
	execFileSync(process.execPath, [require.resolve('../../scripts/install'), 'obsidian'], {
		env: process.env,
		stdio: ['ignore', 'pipe', 'inherit'],
	}),
);

const INSTALL_TIMEOUT = 1_800_000;
jest.setTimeout(180_000);

const n8n = sharedN8n();
let mongodb;
beforeAll(async () => {
	mongodb = await startMongodb();
	mongodb.insert('orders', [
		{ customerId: 'C1', item: 'Lamp', total: 30 },
		{ customerId: 'C1', item: 'Desk', total: 120 },
		{ customerId: 'C2', item: 'Chair', total: 45 },
		{ customerId: 'C2', item: 'Sofa', total: 900 },
	]);
}, INSTALL_TIMEOUT);

describe("mcp-mongo-server answers for the webhook's customer only", () => {
	const CUSTOMER = '={{ $json.customer }}';
	const entry = { tools: 'query', name: 'filter.customerId', value: CUSTOMER };
	const choice = { exposure: 'all', include: 'selected', includeTools: ['query'] };

	/** For each filter, the items that the model read, or that the call was refused. */
	async function itemsFor(customer, credential, parameters, filters) {
		const queries = filters.map((filter) => call('Kit_query', { collection: 'orders', filter }));
		const model = await startModel(queries);
		const tools = [mcpToolkit('Kit', credential, { ...choice, ...parameters })];
		await n8n.run(chain(agent('Agent', { model, tools })), { items: [{ customer }] });
		return answers(model).map((answer) =>
			/was not run|Nothing was run/.test(answer)
				? 'refused'
				: (answer.match(/Lamp|Desk|Chair|Sofa/g) ?? []).join(),
		);
	}

	test.each([
		['C1', ['Lamp,Desk', 'Lamp,Desk', 'Desk', 'Lamp,Desk', 'Lamp,Desk', 'Lamp']],
		['C2', ['Chair,Sofa', 'Chair,Sofa', 'Sofa', 'Chair,Sofa', 'Chair,Sofa', 'Chair,Sofa']],
	])('by a fixed argument, for %s', async (customer, expected) => {
		const filters = [
			undefined,
			{},
			{ total: { $gt: 100 } },
			{ customerId: 'C2' },
			{ customerId: { $ne: null } },
			{ $or: [{ customerId: 'C2' }, { item: 'Lamp' }] },
		];
		const parameters = { fixedArguments: { values: [entry] } };

		expect(await itemsFor(customer, mongodb.credential, parameters, filters)).toEqual(expected);
	});

	test('by a limit', async () => {
		const credential = withFields(mongodb.credential, { argumentLimits: { values: [entry] } });
		const others = [undefined, {}, { customerId: 'C2' }, { customerId: { $ne: 'C1' } }];
		const own = { customerId: 'C1', total: { $lt: 100 } };

		expect(await itemsFor('C1', credential, {}, [...others, own])).toEqual([
			...others.map(() => 'refused'),
			'Lamp',
		]);
	});
});

test.each([
	['All Except', {}, { include: 'except', excludeTools: ['delete-note'] }],
	['Blocked Tools', { blockedTools: 'delete-note' }, {}],
])('with %s, an update of obsidian-mcp deletes no note', async (_, fields, parameters) => {
	// Version 1 takes no vault in /tmp or in a hidden folder.
	const vault = fs.mkdtempSync(path.join(os.homedir(), 'mcp-toolkit-vault-'));
	onCleanup(() => fs.rmSync(vault, { recursive: true, force: true }));
	const note = path.join(vault, 'plan.md');
	fs.mkdirSync(path.join(vault, '.obsidian'));
	fs.writeFileSync(path.join(vault, '.obsidian/app.json'), '{}');
	fs.writeFileSync(note, 'Paint the hall');
	const name = path.basename(vault).toLowerCase();
	const byName = (tool_name, args) =>
		call('Kit_call_tool', { tool_name, tool_parameters: JSON.stringify({ vault: name, ...args }) });
	const runWith = async (credential, choice, script) => {
		const model = await startModel(script);
		const tools = [mcpToolkit('Kit', credential, { exposure: 'search', ...choice })];
		return { model, execution: await n8n.run(chain(agent('Agent', { model, tools }))) };
	};
	const credential = commandCredential(obsidian.node, [obsidian.before, vault], fields);
	const args = [obsidian.after, 'serve', '--vault', `${name}=${vault}`];
	const deletion = [byName('obsidian_delete_note', { path: 'plan.md' })];

	const before = await runWith(credential, parameters, [
		byName('delete-note', { path: 'plan.md' }),
		byName('read-note', { filename: 'plan.md' }),
	]);
	await n8n.editCredential(credential, { args: JSON.stringify(args) });
	const after = await runWith(credential, parameters, deletion);

	expect(answers(before.model)[1]).toContain('Paint the hall');
	expect(after.execution.error.message).toMatch(/"delete-note".*obsidian_delete_note/);
	expect(fs.existsSync(note)).toBe(true);

	await runWith(commandCredential(obsidian.node, args), {}, deletion);
	expect(fs.existsSync(note)).toBe(false);
});
