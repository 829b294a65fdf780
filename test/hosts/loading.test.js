// Many rows into a real MongoDB, in a real n8n.
const { startMongodb } = require('../support/backends/mongodb');
const { startN8n } = require('../support/n8n');
const { callStep } = require('../support/workTool');
const { chain } = require('../support/workflows');

jest.setTimeout(300_000);

test('one step loads 5,000 rows in 50 calls', async () => {
	const [mongodb, n8n] = await Promise.all([startMongodb(), startN8n()]);
	const items = Array.from({ length: 5000 }, (_, n) => ({ n, name: `Größe ${n}`, tags: ['a'] }));
	const step = callStep(mongodb.credential, 'insert', {
		toolParameters: '{"collection": "orders"}',
		options: { itemsParameter: 'documents' },
	});

	const output = (await n8n.run(chain(step), { items })).items('Call');

	expect(mongodb.find('orders')).toEqual(items);
	expect(output.map(({ json }) => json.insertedCount)).toEqual(Array(50).fill(100));
	expect(output.flatMap(({ pairedItem }) => pairedItem)).toEqual(
		items.map(({ n }) => ({ item: n })),
	);
});
