// Many rows into a real MongoDB, and files out of a real Gitea and a confined server, in a real n8n.
const { randomBytes } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { startGitea } = require('../support/backends/gitea');
const { startMongodb } = require('../support/backends/mongodb');
const { tempFolder } = require('../support/cleanup');
const { withFields } = require('../support/credentials');
const { startN8n } = require('../support/n8n');
const { startServer } = require('../support/servers');
const { download } = require('../support/suites/files');
const { AUTO_MAP, callStep } = require('../support/workTool');
const { chain } = require('../support/workflows');

jest.setTimeout(900_000);

const allowedByN8n = fs.realpathSync(tempFolder());
let n8n;
let mongodb;
let gitea;

beforeAll(async () => {
	[n8n, mongodb, gitea] = await Promise.all([
		startN8n({ env: { N8N_RESTRICT_FILE_ACCESS_TO: allowedByN8n } }),
		startMongodb(),
		startGitea(),
	]);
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

test("a path is read only within both n8n's file rules and the server's Access", async () => {
	const [listed, unlisted, outside] = [
		path.join(allowedByN8n, 'listed'),
		allowedByN8n,
		tempFolder(),
	];
	fs.mkdirSync(listed);
	const files = [listed, unlisted, outside].map((folder) => path.join(folder, 'a.txt'));
	for (const file of files) fs.writeFileSync(file, 'Grüße');
	const { credential, args } = await startServer({
		tools: require.resolve('../servers/fileTools'),
	});
	const journal = path.dirname(args.find((arg) => arg.startsWith('--log=')).slice(6));
	const step = callStep(
		withFields(credential, {
			access: 'folders',
			readFolders: [listed, outside].join('\n'),
			writeFolders: journal,
		}),
		'say',
		{ ...AUTO_MAP, options: { fileField: 'text' } },
		{ onError: 'continueRegularOutput' },
	);

	const items = files.map((words) => ({ words }));
	const [read, ...refused] = (await n8n.run(chain(step), { items })).items('Call');

	expect(String(await download(n8n, read.binary.data))).toBe('Grüße');
	expect(refused.map(({ json }) => json.error)).toEqual([
		expect.stringContaining('Access in the credential'),
		expect.stringContaining("n8n's file rules"),
	]);
});
