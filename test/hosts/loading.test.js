// Many rows into a real MongoDB, and a file out of a real Gitea, in a real n8n.
const { randomBytes } = require('node:crypto');
const { startGitea } = require('../support/backends/gitea');
const { startMongodb } = require('../support/backends/mongodb');
const { startN8n } = require('../support/n8n');
const { download } = require('../support/suites/files');
const { callStep } = require('../support/workTool');
const { chain } = require('../support/workflows');

jest.setTimeout(900_000);

let n8n;
let mongodb;
let gitea;

beforeAll(async () => {
	[n8n, mongodb, gitea] = await Promise.all([startN8n(), startMongodb(), startGitea()]);
});

test('one step loads 5,000 rows in 50 calls', async () => {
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

test('one step gives a file from Gitea', async () => {
	const bytes = randomBytes(100_000);
	await gitea.addFile('docs/plan.pdf', bytes);
	const step = callStep(gitea.credential, 'read_file', {
		toolParameters: JSON.stringify({ ...gitea.repository, path: 'docs/plan.pdf' }),
		options: { fileField: 'content' },
	});

	const [{ json, binary }] = (await n8n.run(chain(step))).items('Call');

	expect(binary.data).toMatchObject({ fileName: 'plan.pdf', mimeType: 'application/pdf' });
	expect((await download(n8n, binary.data)).equals(bytes)).toBe(true);
	expect(json).not.toHaveProperty('content');
});
