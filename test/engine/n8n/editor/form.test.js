const { formFields } = require('../../../../nodes/n8n/editor/formFields');
const { tools } = require('../../../servers/formTools');
const { run } = require('../../../support/engine');
const { startScripted } = require('../../../support/scriptedServer');
const { startServer } = require('../../../support/servers');
const { chain, mcpClient } = require('../../../support/workflows');

const picked = (value) => ({ __rl: true, mode: 'list', value });
const fieldsOf = (name) => formFields(name, tools.find((tool) => tool.name === name).inputSchema);
const form = (schema, value) => ({ mappingMode: 'defineBelow', schema, value });

async function send(parameters, items) {
	const server = await startServer({ tools: require.resolve('../../../servers/formTools') });
	const step = mcpClient('Call', server.credential, { operation: 'executeTool', ...parameters });
	const { error } = await run(chain(step), { items });
	return { error, sent: server.calls().map((call) => call.arguments) };
}

test("each item fills the form's expressions, and what it lacks is not sent", async () => {
	const value = Object.fromEntries(
		['title', 'seats', 'floor', 'projector'].map((id) => [id, `={{ $json.${id} }}`]),
	);
	const { sent } = await send(
		{ toolName: picked('book_room'), toolForm: form(fieldsOf('book_room'), value) },
		[
			{ title: 2027, seats: '3', floor: 0, projector: false },
			{ title: '007', seats: 5, floor: null },
		],
	);

	expect(sent).toEqual([
		{ title: '2027', seats: 3, floor: 0, projector: false },
		{ title: '007', seats: 5 },
	]);
});

test('neither a removed field nor the JSON of the other mode is sent', async () => {
	const fields = fieldsOf('book_room').map((field) => ({
		...field,
		removed: field.id === 'floor',
	}));
	const { sent } = await send({
		toolName: picked('book_room'),
		toolParameters: '{"wing": "north"}',
		toolForm: form(fields, { title: 'Plan', seats: 2, floor: 0 }),
	});

	expect(sent).toEqual([{ title: 'Plan', seats: 2 }]);
});

test('a picked name with JSON and no form uses the JSON', async () => {
	const { sent } = await send({ toolName: picked('add'), toolParameters: { a: 1, b: 2 } });

	expect(sent).toEqual([{ a: 1, b: 2 }]);
});

test('a form that was filled in for another tool is refused', async () => {
	const { error, sent } = await send({
		toolName: picked('compare'),
		toolForm: form(fieldsOf('book_room'), { title: 'Plan', seats: 2 }),
	});

	expect(error.message).toContain('filled in for another tool');
	expect(sent).toEqual([]);
});

test('names and choices that look like expressions reach the server as they are', async () => {
	const fields = fieldsOf('compare');
	const [, odd, sign] = fields;
	const { sent } = await send({
		toolName: picked('compare'),
		toolForm: form(fields, { [odd.id]: 'text', sign: sign.options[0].value }),
	});

	expect(sent).toEqual([{ '={{ 6 * 7 }}': 'text', sign: '=' }]);
});

test.each([
	['', {}],
	['=', {}],
	["={{ '' }}", { note: '' }],
])('a text field saved as %j sends %j', async (note, expected) => {
	const schema = formFields('echo', { properties: { note: { type: 'string' } } });
	const { sent } = await send({ toolName: picked('echo'), toolForm: form(schema, { note }) });

	expect(sent).toEqual([expected]);
});

test('a blank cell is sent only to a required field that takes text', async () => {
	const schema = fieldsOf('book_room').map((field) => ({ ...field, removed: false }));
	const blanks = ['title', 'floor', 'wing', 'projector', 'guests'].map((id) => [
		id,
		'={{ $json.cell }}',
	]);
	const toolForm = form(schema, { ...Object.fromEntries(blanks), seats: 2 });
	const { sent } = await send({ toolName: picked('book_room'), toolForm }, [
		{ cell: '' },
		{ cell: ' ' },
	]);

	expect(sent).toEqual([
		{ title: '', seats: 2 },
		{ title: ' ', seats: 2 },
	]);
});

test.each([
	[['1', '2'], 2, '2'],
	[['true', 'false'], false, 'false'],
	[['auto', 2], '2', 2],
	[[2, '2'], '2', '2'],
	[['', 'a'], '', ''],
	[['%:a'], '%:a', '%:a'],
	[['a'], 'unlisted', 'unlisted'],
])('of the choices %j, an expression that gives %j picks %j', async (choices, cell, size) => {
	const schema = formFields('echo', { properties: { size: { enum: choices } } });
	const toolForm = form(schema, { size: '={{ $json.cell }}' });
	const { sent } = await send({ toolName: picked('echo'), toolForm }, [{ cell }]);

	expect(sent).toEqual([{ size }]);
});

// n8n's own check of the box lets the first through.
test.each(["['Kim', 'Noor']", '=["{{ $json.name }}"]'])(
	'a JSON box that holds %s is refused by name, and not sent as text',
	async (guests) => {
		const schema = fieldsOf('book_room').map((field) => ({ ...field, removed: false }));
		const toolForm = form(schema, { title: 'Plan', seats: 2, guests });
		const { error, sent } = await send({ toolName: picked('book_room'), toolForm }, [
			{ name: 'Kim "K" Lee' },
		]);

		expect(sent).toEqual([]);
		expect(error.message).toContain('"guests" is not valid JSON');
		expect(error.message).not.toContain('Kim');
	},
);

test('a JSON box takes JSON text or the value of an expression', async () => {
	const schema = fieldsOf('book_room').map((field) => ({ ...field, removed: false }));
	const toolForm = form(schema, { title: 'Plan', seats: 2, guests: '={{ $json.guests }}' });
	const { sent } = await send({ toolName: picked('book_room'), toolForm }, [
		{ guests: '["Kim"]' },
		{ guests: ['Noor'] },
		{ guests: [] },
	]);

	expect(sent.map(({ guests }) => guests)).toEqual([['Kim'], ['Noor'], []]);
});

test("a JSON box is parsed even where the server's schema would also allow text", async () => {
	const schema = formFields('echo', {
		properties: { filter: { type: 'object' } },
		required: ['filter'],
	});
	const toolForm = form(schema, { filter: '{"ids": [1], "id": 1234567890123456789}' });
	const { sent } = await send({ toolName: picked('echo'), toolForm });

	expect(sent).toEqual([{ filter: { ids: [1], id: '1234567890123456789' } }]);
});

describe('what is typed into a field', () => {
	async function typed(schema, entered, items) {
		const fields = formFields('echo', { properties: { v: schema } });
		const toolForm = form(
			fields.map((field) => ({ ...field, removed: false })),
			{ v: entered },
		);
		const { credential, received } = await startScripted({
			'tools/list': () => ({
				tools: [{ name: 'echo', inputSchema: { type: 'object', properties: { v: schema } } }],
			}),
		});
		const parameters = { operation: 'executeTool', toolName: picked('echo'), toolForm };
		const { error } = await run(chain(mcpClient('Call', credential(), parameters)), { items });
		return { error, sent: received('tools/call').map(({ params }) => params.arguments) };
	}
	const [string, number] = [{ type: 'string' }, { type: 'number' }];
	const listOf = (items) => ({ type: 'array', items });
	const people = listOf({
		type: 'object',
		properties: { name: string, age: number },
		required: ['name'],
	});

	test.each([
		[number, ' 1.5 ', 1.5],
		[number, '+007', 7],
		[number, '-.5', -0.5],
		[string, '=one\n\\\\server\\two', 'one\n\\\\server\\two'],
		[listOf(string), 'red, blue', ['red', 'blue']],
		[listOf(string), '=Lee, Kim\nNoor\n', ['Lee, Kim', 'Noor']],
		[listOf(string), '["a, b"]', ['a, b']],
		[listOf(number), '1, 2.5', [1, 2.5]],
		[people, '[{"name": "Kim", "age": "‹a number, optional›"}]', [{ name: 'Kim' }]],
	])('for %j, %j is sent as %j', async (schema, entered, v) => {
		expect(await typed(schema, entered)).toEqual({ sent: [{ v }] });
	});

	test.each([
		[number, '1,5', 'is not a number'],
		[number, '1 000', 'is not a number'],
		[number, '0x10', 'is not a number'],
		[number, '0.12345678901234567890123', 'cannot be sent exactly'],
		[listOf(string), '"Lee, Kim", Noor', 'has a comma inside quotes'],
		[people, '=Kim', 'is not valid JSON'],
	])('for %j, %j is refused', async (schema, entered, words) => {
		const { error, sent } = await typed(schema, entered);

		expect(error.message).toContain(words);
		expect(sent).toEqual([]);
	});

	test('a blank cell for an optional text is left out', async () => {
		const items = [{ cell: '' }, { cell: null }, {}, { cell: 'a' }];

		expect((await typed(string, '={{ $json.cell }}', items)).sent).toEqual([
			{},
			{},
			{},
			{ v: 'a' },
		]);
	});

	test('the outline of a list is not sent while it is left as it is', async () => {
		const [{ defaultValue }] = formFields('echo', { properties: { v: people } });

		expect(JSON.parse(defaultValue)).toEqual([{ name: '‹text›', age: '‹a number, optional›' }]);
		expect(await typed(people, defaultValue)).toEqual({ sent: [{}] });
	});
});

describe("a form from another server's tool of the same name", () => {
	const string = { type: 'string' };

	async function sendTo(inputSchema, value) {
		const { credential, received } = await startScripted({
			'tools/list': () => ({
				tools: [{ name: 'find', inputSchema: { type: 'object', ...inputSchema } }],
			}),
		});
		const toolForm = form(
			formFields('find', { properties: { query: string, city: string } }),
			value,
		);
		const parameters = { operation: 'executeTool', toolName: picked('find'), toolForm };
		const { error } = await run(chain(mcpClient('Call', credential(), parameters)));
		return [error?.message, received('tools/call').length];
	}

	test.each([
		[{ properties: { words: string } }, { query: 'a' }, 'has no parameter "query"'],
		[
			{ properties: { city: string, day: string }, required: ['day'] },
			{ city: 'a' },
			'needs "day"',
		],
	])('is refused by %j', async (schema, value, words) => {
		expect(await sendTo(schema, value)).toEqual([expect.stringContaining(words), 0]);
	});

	test.each([
		{ properties: { query: string, limit: string } },
		{ properties: {}, additionalProperties: true },
	])('is sent to %j, which takes what is filled in', async (schema) => {
		expect(await sendTo(schema, { query: 'a', city: '' })).toEqual([undefined, 1]);
	});

	test('is refused for a prompt too', async () => {
		const server = await startServer();
		const promptForm = form(formFields('greet', { properties: { who: string } }), { who: 'Kim' });
		const parameters = { operation: 'getPrompt', promptName: picked('greet'), promptForm };
		const { error } = await run(chain(mcpClient('Get', server.credential, parameters)));

		expect(error.message).toContain('has no argument "who"');
		expect(server.requests('prompts/get')).toEqual([]);
	});
});
