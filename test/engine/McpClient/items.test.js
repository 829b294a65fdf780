const { MEDIA } = require('../../servers/tools');
const { run } = require('../../support/engine');
const { startServer } = require('../../support/servers');
const { chain, executeTool, mcpClient } = require('../../support/workflows');

const textOf = ({ json }) => json.result.content[0].text;
const pairedIndex = ({ pairedItem }) => pairedItem.item;

let server;
beforeEach(async () => {
	server = await startServer();
});

/** Each item names the tool to call and its arguments. */
function callPerItem(items, settings) {
	const node = executeTool(
		'Call',
		server.credential,
		'={{ $json.tool }}',
		'={{ $json.args }}',
		settings,
	);
	return run(chain(node), { items });
}

const MIXED = [
	{ tool: 'add', args: { a: 1, b: 1 } },
	{ tool: 'fail', args: { message: 'No flat is free in May' } },
	{ tool: 'add', args: { a: 2, b: 2 } },
];

test('every item runs, in order, and is paired with its input', async () => {
	const items = [
		{ tool: 'sleep', args: { ms: 150 } },
		{ tool: 'counter', args: {} },
		{ tool: 'echo', args: { message: 'third' } },
		{ tool: 'counter', args: {} },
	];

	const output = (await callPerItem(items)).items('Call');

	expect(output.map(textOf)).toEqual(['Slept 150 ms', '1', '{"message":"third"}', '2']);
	expect(output.map(pairedIndex)).toEqual([0, 1, 2, 3]);
	expect(server.calls().map(({ name }) => name)).toEqual(items.map(({ tool }) => tool));
});

test.each(['listTools', 'listResources', 'listResourceTemplates', 'listPrompts'])(
	'%s gives one item for each input item',
	async (operation) => {
		const workflow = chain(mcpClient('List', server.credential, { operation, output: 'result' }));

		const execution = await run(workflow, { items: [{}, {}, {}] });

		expect(execution.items('List').map(pairedIndex)).toEqual([0, 1, 2]);
	},
);

test('a later node reaches the right input item through the pairing', async () => {
	const workflow = chain(
		executeTool('Count', server.credential, 'counter'),
		executeTool('Echo', server.credential, 'echo', "={{ { message: $('Input').item.json.city } }}"),
	);

	const execution = await run(workflow, { items: [{ city: 'Bangkok' }, { city: 'Lisbon' }] });

	expect(execution.items('Echo').map(textOf)).toEqual([
		'{"message":"Bangkok"}',
		'{"message":"Lisbon"}',
	]);
});

test('Read Resource and Get Prompt take their parameters from each item', async () => {
	const read = {
		operation: 'readResource',
		output: 'result',
		resourceUri: '=fixture://notes/{{ $json.name }}',
	};
	const get = {
		operation: 'getPrompt',
		output: 'result',
		promptName: 'greet',
		promptArguments: '={{ $json }}',
	};
	const items = [{ name: 'Kim' }, { name: 'Lee' }];

	const notes = await run(chain(mcpClient('Read', server.credential, read)), { items });
	const prompts = await run(chain(mcpClient('Get', server.credential, get)), { items });

	expect(notes.json('Read').map(({ resource }) => resource.contents[0].text)).toEqual([
		'notes: Kim',
		'notes: Lee',
	]);
	expect(prompts.json('Get').map(({ prompt }) => prompt.messages[0].content.text)).toEqual([
		'Greet Kim plainly',
		'Greet Lee plainly',
	]);
});

describe('an item whose tool answers with isError', () => {
	test("fails the step in the tool's own words, and no later item runs", async () => {
		const { status, error } = await callPerItem(MIXED);

		expect(status).toBe('error');
		expect(error.message).toContain('No flat is free in May');
		expect(error.context.itemIndex).toBe(1);
		expect(server.calls()).toHaveLength(2);
	});

	test('keeps its place under "continue on error"', async () => {
		const execution = await callPerItem(MIXED, { onError: 'continueRegularOutput' });

		const output = execution.items('Call');
		expect(output.map(pairedIndex)).toEqual([0, 1, 2]);
		expect(output[1].json.error).toContain('No flat is free in May');
		expect([output[0], output[2]].map(textOf)).toEqual(['2', '4']);
	});

	test('alone goes to the error output', async () => {
		const execution = await callPerItem(MIXED, { onError: 'continueErrorOutput' });

		expect(execution.items('Call', 0).map(textOf)).toEqual(['2', '4']);
		expect(execution.items('Call', 1)).toMatchObject([
			{
				json: { ...MIXED[1], error: expect.stringContaining('No flat is free in May') },
				pairedItem: { item: 1 },
			},
		]);
	});
});

test.each([
	['an unknown tool', { tool: 'subtract', args: {} }, /subtract/],
	['parameters that are not JSON', { tool: 'add', args: 'two and two' }, /JSON/],
])('%s costs only its own item', async (_, bad, cause) => {
	const execution = await callPerItem([bad, MIXED[0]], { onError: 'continueErrorOutput' });

	expect(execution.items('Call', 0).map(textOf)).toEqual(['2']);
	expect(execution.json('Call', 1)).toMatchObject([{ error: expect.stringMatching(cause) }]);
});

describe('results', () => {
	const filesOf = ({ binary }) =>
		Object.values(binary).map(({ mimeType, data }) => ({ mimeType, data }));

	test('images, audio and blobs become binary data, byte for byte', async () => {
		const [item] = (await callPerItem([{ tool: 'media', args: {} }])).items('Call');

		expect(textOf(item)).toBe('Three files');
		expect(filesOf(item)).toEqual([
			{ mimeType: 'image/png', data: MEDIA.image },
			{ mimeType: 'audio/wav', data: MEDIA.audio },
			{ mimeType: 'application/pdf', data: MEDIA.blob },
		]);
	});

	test("a resource's blob becomes binary data", async () => {
		const read = { operation: 'readResource', output: 'result', resourceUri: 'fixture://logo' };

		const execution = await run(chain(mcpClient('Read', server.credential, read)));

		expect(execution.items('Read').map(filesOf)).toEqual([
			[{ mimeType: 'image/png', data: MEDIA.image }],
		]);
	});

	test('structuredContent is kept', async () => {
		const [{ result }] = (await callPerItem([{ tool: 'structured', args: {} }])).json('Call');

		expect(result.structuredContent).toEqual({ celsius: 31, sky: 'clear' });
	});
});
