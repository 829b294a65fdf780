const { formFields } = require('../../../nodes/n8n/editor/formFields');
const { run } = require('../../support/engine');
const { text } = require('../../support/scriptedServer');
const { AUTO_MAP, hintsOf, startWorkTool } = require('../../support/workTool');
const { chain } = require('../../support/workflows');

const string = { type: 'string' };
const schema = {
	properties: { id: string, table: string, limit: { type: 'integer' }, note: string },
	required: ['id'],
};
const form = (mappingMode, value, builtFor = 'work') => ({
	inputMode: 'form',
	toolForm: { mappingMode, value, schema: formFields(builtFor, schema) },
});

async function send(parameters, items, tool = schema) {
	const server = await startWorkTool(() => text('ok'), tool);
	const step = server.step(parameters, { onError: 'continueRegularOutput' });
	return { ...(await run(chain(step), { items })), sent: server.sent };
}

describe('a required parameter', () => {
	test.each([
		['Map Automatically', AUTO_MAP],
		['the form', form('defineBelow', { id: '={{ $json.id }}' })],
		['the whole item', { toolParameters: '={{ $json }}' }],
		['an object', { toolParameters: '={{ { id: $json.id } }}' }],
		['JSON', { toolParameters: '={"id": "{{ $json.id }}"}' }],
		['JSON over lines', { toolParameters: '={\n  "id" : "{{ $json["id"] }}"\n}' }],
	])('that an item lacks fails that item, with %s', async (_, parameters) => {
		const { sent, json } = await send(parameters, [
			{ id: 'a' },
			{ ID: 'b', note: 'n' },
			{ id: null },
		]);

		const error = expect.stringContaining('needs "id", and this item has no value');
		expect(json('Call')).toEqual([{ text: 'ok' }, { error }, { error }]);
		expect(sent).toEqual([{ id: 'a' }]);
	});

	test.each([
		[{ ...string, default: 'x' }, {}],
		[{ type: ['string', 'null'] }, { id: null }],
	])('of the kind %j takes the item %j', async (id, item) => {
		const { sent } = await send(AUTO_MAP, [item], { properties: { id }, required: ['id'] });

		expect(sent).toEqual([item]);
	});

	test.each([
		{ toolParameters: '={"id": "{{ $input.first().json.id }}"}' },
		{ toolParameters: '={"id": "{{ $json.id }} "}' },
		{ toolParameters: '={"id": ["{{ $json.id }}"]}' },
		{ toolParameters: '={"note": {"id": "{{ $json.n }}"}, "id": "{{ $json.id }}"}' },
		form('defineBelow', { id: '={{ $input.first().json.id }}' }),
		form('defineBelow', { id: '={{ $json.id }} ' }),
	])('that comes out blank for lack of a field is not sent (%#)', async (parameters) => {
		const { sent, json } = await send(parameters, [{ n: 1 }]);

		expect([sent, json('Call')]).toEqual([[], [{ error: expect.stringContaining('needs "id"') }]]);
	});

	test('takes the empty text that an item has, and an optional one what an item lacks', async () => {
		const toolParameters = '={"id": "{{ $json.id }}", "note": "{{ $json.note }}"}';

		const { sent } = await send({ toolParameters }, [{ id: '' }]);

		expect(sent).toEqual([{ id: '', note: '' }]);
	});

	test('that is left out on purpose is for the server to judge', async () => {
		const { sent } = await send({ toolParameters: '={"note": "{{ $json.n }}"}' }, [{ n: 1 }]);

		expect(sent).toEqual([{ note: '1' }]);
	});
});

describe('with Map Automatically and optional parameters alone', () => {
	const optional = { properties: schema.properties };

	test('an item fails if none of its fields would be sent', async () => {
		const items = [{ note: 'a', other: 1 }, { Note: 'b', other: 2 }, { id: '', note: null }, {}];

		const { sent, json } = await send(AUTO_MAP, items, optional);

		expect(sent).toEqual([{ note: 'a' }, {}]);
		expect(json('Call')[1].error).toMatch(/item \(Note, other\).*map \(id, table, limit, note\)/);
	});

	test('an item that Further Values read needs no other field', async () => {
		const parameters = { ...AUTO_MAP, toolParameters: '={"id": "{{ $json.ID }}"}' };

		expect((await send(parameters, [{ ID: 'x' }], optional)).sent).toEqual([{ id: 'x' }]);
	});

	test('an item that sends a file needs no field', async () => {
		const server = await startWorkTool(() => text('ok'), optional);
		const step = server.step({ ...AUTO_MAP, files: { values: [{ name: 'note' }] } });
		const binary = [{ data: { data: 'QQ==', mimeType: 'text/plain' } }];

		await run(chain(step), { items: [{ other: 1 }], binary });

		expect(server.sent).toEqual([{ note: 'QQ==' }]);
	});
});

describe('beside Map Automatically', () => {
	const items = [{ id: 'a', table: 'own', note: 'n' }, { id: 'b' }];

	test('Further Values are sent, and no item replaces them', async () => {
		const { sent } = await send({ ...AUTO_MAP, toolParameters: '{"table": "t"}' }, items);

		expect(sent).toEqual([
			{ id: 'a', table: 't', note: 'n' },
			{ id: 'b', table: 't' },
		]);
	});

	test("the form's constants are sent, but fill no gap in one item", async () => {
		const value = { limit: '5', note: '=a trial', table: '={{ "t" + 1 }}', id: '={{ $json.x }}' };

		const execution = await send(form('autoMapInputData', value), [
			{ id: 'a', note: 'n' },
			{ id: 'b' },
		]);

		expect(execution.sent).toEqual([
			{ id: 'a', table: 't1', limit: 5, note: 'n' },
			{ id: 'b', table: 't1', limit: 5 },
		]);
		expect(hintsOf(execution)).toEqual([expect.stringMatching(/Also sent.*: table, limit$/)]);
	});

	test("a blank Items Parameter lets no constant replace an item's field", async () => {
		const parameters = form('autoMapInputData', { note: 'a trial' });

		const { sent } = await send({ ...parameters, options: { itemsParameter: ' ' } }, items);

		expect(sent).toEqual(items);
	});

	test("another tool's form gives nothing", async () => {
		const { sent } = await send(form('autoMapInputData', { limit: '5' }, 'other'), [{ id: 'a' }]);

		expect(sent).toEqual([{ id: 'a' }]);
	});
});
