// What is said of a call that the tool refused, and how a schema is read on the way there.
const { formFields } = require('../../../../nodes/n8n/editor/formFields');
const { headerRows } = require('../../../support/credentials');
const { run } = require('../../../support/engine');
const { rpcError, startScripted, text } = require('../../../support/scriptedServer');
const { chain, executeTool, mcpToolkit, node } = require('../../../support/workflows');
const { call, operate } = require('./support');

const failure = (words, more) => ({ ...text(words), isError: true, ...more });

function serverWith(properties, answer, name = 'work') {
	return startScripted({
		'tools/list': () => ({ tools: [{ name, inputSchema: { type: 'object', properties } }] }),
		'tools/call': () => answer,
	});
}

/** Through MCP Toolkit, invoked as an agent invokes it. */
async function toldToModel(credential, args) {
	const caller = {
		description: {
			name: 'caller',
			version: 1,
			inputs: ['main', 'ai_tool'],
			outputs: ['main'],
			properties: [],
		},
		async execute() {
			const [supplied] = await this.getInputConnectionData('ai_tool', 0);
			const [tool] = supplied.tools ?? supplied;
			return [[{ json: { told: await tool.invoke(args) } }]];
		},
	};
	const subNodes = { ai_tool: [mcpToolkit('Tools', credential)] };
	const step = node('Agent', 'caller', {}, { subNodes });
	const execution = await run(chain(step), { nodeTypes: { caller } });
	return execution.json('Agent')[0].told.replace('There was an error: ', '');
}

describe("a tool's words", () => {
	const words = "expected 'active' | 'canceled'";

	test('reach a model and an error item unchanged', async () => {
		const { credential } = await serverWith({}, failure(words));

		expect(await toldToModel(credential(), {})).toContain(words);
		expect((await call(credential(), 'work')).error).toContain(words);
	});

	test('are whole in the error of a step, which n8n does not take for a stop', async () => {
		const { credential } = await serverWith({}, failure(words));
		const { status, error } = await run(chain(executeTool('MCP', credential(), 'work')));

		expect(status).toBe('error');
		expect(error.description).toContain(words);
	});

	test('come with every part that can be read, and without colour codes', async () => {
		const content = [
			{ type: 'text', text: '\x1b[31mBooking refused\x1b[0m' },
			{ type: 'resource', resource: { uri: 'log://1', text: 'Room 4 is taken' } },
			{ type: 'resource_link', name: 'Rules', uri: 'rules://rooms' },
		];
		const structuredContent = { nextFreeSlot: '14:30' };
		const { credential } = await serverWith({}, { isError: true, content, structuredContent });
		const whole =
			'The tool "work" failed: Booking refused\nRoom 4 is taken\nRules rules://rooms\n{"nextFreeSlot":"14:30"}';

		expect((await call(credential(), 'work')).error).toBe(whole);
		expect(await toldToModel(credential(), {})).toBe(whole);
	});
});

describe('the schema', () => {
	const properties = { code: { type: 'string' }, message: { type: 'string' } };
	const SCHEMA = '"properties"';

	test.each(['{"code":429,"message":"Rate limit"}', 'The code is invalid, and a retry required'])(
		'is not appended because %s names a parameter',
		async (words) => {
			const { credential } = await serverWith(properties, failure(words));

			expect(await toldToModel(credential(), { code: 'a' })).toBe(
				`The tool "work" failed: ${words}`,
			);
		},
	);

	test.each([
		['the arguments break it', failure('Nein'), { code: ['a'] }],
		["the error's code blames them", rpcError(-32602), { code: 'a' }],
	])('goes to a model, and not to a person, where %s', async (_, answer, args) => {
		const { credential } = await serverWith(properties, answer);

		expect(await toldToModel(credential(), args)).toContain(SCHEMA);
		expect((await call(credential(), 'work', args)).error).not.toContain(SCHEMA);
	});
});

test("a header's value that is part of a tool's name is not masked there", async () => {
	const server = await serverWith({}, failure('list_issues needs a repository'), 'list_issues');
	const credential = server.credential(headerRows({ 'X-MCP-Toolsets': 'issues' }));

	expect((await call(credential, 'list_issues')).error).toBe(
		'The tool "list_issues" failed: list_issues needs a repository',
	);
	expect((await call(credential, 'list_issue')).error).toContain('list_issues');
	const report = await operate(credential, { operation: 'inspectServer' });
	expect(JSON.stringify(report)).not.toContain('list_***');
});

describe('arguments in JSON, from a step or a model', () => {
	async function sent(properties, args) {
		const { credential, received } = await serverWith(properties, text('done'));
		await call(credential(), 'work', JSON.stringify(args));
		await toldToModel(credential(), args);
		return received('tools/call').map(({ params }) => params.arguments);
	}

	test('a number becomes text where only text is allowed', async () => {
		const string = { type: 'string' };
		const properties = {
			sheet: string,
			tags: { type: 'array', items: string },
			cell: { type: ['string', 'number'] },
		};
		const expected = { sheet: '2026', tags: ['7', 'true'], cell: 12 };

		expect(await sent(properties, { sheet: 2026, tags: [7, true], cell: 12 })).toEqual([
			expected,
			expected,
		]);
	});

	test('"int" and "Boolean" are read as types, by repair and by the form', async () => {
		const properties = { count: { type: 'int' }, all: { type: 'Boolean' } };
		const usual = { count: { type: 'integer' }, all: { type: 'boolean' } };
		const expected = { count: 5, all: false };

		expect(await sent(properties, { count: '5', all: 'false' })).toEqual([expected, expected]);
		expect(formFields('work', { properties })).toEqual(formFields('work', { properties: usual }));
	});
});
