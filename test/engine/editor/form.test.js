const { formFields } = require('../../../nodes/McpClient/methods/formFields');
const { tools } = require('../../servers/formTools');
const { run } = require('../../support/engine');
const { startServer } = require('../../support/servers');
const { chain, mcpClient } = require('../../support/workflows');

const picked = (value) => ({ __rl: true, mode: 'list', value });
const fieldsOf = (name) => formFields(name, tools.find((tool) => tool.name === name).inputSchema);
const form = (schema, value) => ({ mappingMode: 'defineBelow', schema, value });

async function send(parameters, items) {
	const server = await startServer({ tools: require.resolve('../../servers/formTools') });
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
