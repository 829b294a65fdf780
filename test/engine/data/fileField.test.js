const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { tempFolder } = require('../../support/cleanup');

// n8n-core reads this as it loads.
const allowed = (process.env.N8N_RESTRICT_FILE_ACCESS_TO = fs.realpathSync(tempFolder()));

const { withFields } = require('../../support/credentials');
const { run } = require('../../support/engine');
const { text } = require('../../support/scriptedServer');
const { startServer } = require('../../support/servers');
const { callStep, startWorkTool } = require('../../support/workTool');
const { chain } = require('../../support/workflows');

afterAll(() => delete process.env.N8N_RESTRICT_FILE_ACCESS_TO);

const base64 = (content) => Buffer.from(content).toString('base64');
const JPEG = base64(Buffer.from('ffd8ffe000104a4649460001', 'hex'));
const HELLO = base64('Grüße');
const shown = ({ json, binary = {} }) => [
	json,
	...Object.entries(binary).map(([key, { fileName, data }]) => `${key} ${fileName} ${data}`),
];

describe('base64', () => {
	async function read(result, options, parameters) {
		const server = await startWorkTool(() => text(result));
		return run(chain(server.step({ ...parameters, options })));
	}
	const file = { name: 'a.txt', content: HELLO };
	const jpegUri = `data:image/jpeg;base64,${JPEG}`;
	const stored = [{ name: 'a.txt' }, `data a.txt ${HELLO}`];

	test.each([
		[file, 'content', '', [stored]],
		[{ file }, ' file.content', '', [[{ file: stored[0] }, stored[1]]]],
		[[file, { content: null }, file], 'content', '', [stored, [{ content: null }], stored]],
		[{ files: [file, file] }, 'content', 'files', [stored, stored]],
		[{ files: [file, file] }, 'files.content', 'files', [stored, stored]],
		[{ ...file, rows: [{ n: 1 }] }, 'content', 'rows', [[{ n: 1 }, stored[1]]]],
		[[], 'content', '', []],
		[
			{ all: [JPEG, JPEG], mime_type: 'image/jpeg' },
			'all',
			'',
			[[{ all: [], mime_type: 'image/jpeg' }, `data file.jpg ${JPEG}`, `data_1 file.jpg ${JPEG}`]],
		],
		[{ all: [jpegUri, HELLO] }, 'all[0]', '', [[{ all: [HELLO] }, `data file.jpg ${JPEG}`]]],
		[{ f: { 'a.jpg': jpegUri } }, 'f.a.jpg', '', [[{ f: {} }, `data file.jpg ${JPEG}`]]],
		[{ f: `data:text/csv;base64,${HELLO}` }, 'f', '', [[{}, `data file.csv ${HELLO}`]]],
		[{ ...file, content: 'R3LD\nvMOf\nZQ==\n' }, 'content', '', [stored]],
	])(
		'%j, with the field "%s" and Split Field "%s"',
		async (result, fileField, splitField, items) => {
			const execution = await read(result, { fileField, splitField });

			expect(execution.items('Call').map(shown)).toEqual(items);
		},
	);

	test.each([
		[{ content: 'Grüße', encoding: 'utf-8' }, HELLO],
		[{ content: '', encoding: 'base64', size: 0 }, ''],
	])('%j is a file too', async (result, data) => {
		const { items } = await read({ path: 'docs/a.md', ...result }, { fileField: 'content' });

		expect(items('Call')[0].binary.data).toMatchObject({ fileName: 'a.md', data });
	});

	test('Full Result stays whole', async () => {
		const { items } = await read(file, { fileField: 'content' }, { output: 'result' });

		expect(items('Call').map(shown)).toEqual([[{ result: text(file) }, stored[1]]]);
	});

	test.each([
		[{ data: HELLO, size: 7 }, /not in its result.*with text are: data\./],
		[{ content: '', encoding: 'none', size: 9e6 }, /is empty/],
		[{ content: null }, /is empty/],
		[{ content: 'File not found' }, /neither base64 nor a path.*File not found/],
		[{ content: 'Rendering failed.' }, /neither/],
		[{ content: 'pending' }, /neither/],
		[{ content: 'NotFound' }, /neither/],
		[{ content: '123e4567-e89b-12d3-a456-426614174000' }, /neither/],
		[{ content: { size: 1 } }, /neither/],
		[{ content: 'https://files.invalid/a.pdf' }, /holds a link/],
		[{ content: path.join(allowed, 'a.txt') }, /only from a server that n8n starts/],
		[{ content: '/srv/exports/abcd' }, /only from a server that n8n starts/],
	])('%j fails', async (result, message) => {
		expect((await read(result, { fileField: 'content' })).error.message).toMatch(message);
	});
});

describe('a path', () => {
	const barred = tempFolder();
	const at = (name) => path.join(allowed, name);
	let credential;
	beforeAll(async () => {
		credential = withFields(
			(await startServer({ tools: require.resolve('../../servers/fileTools') })).credential,
			{ cwd: allowed },
		);
		for (const folder of [allowed, barred])
			fs.writeFileSync(path.join(folder, 'Q1 März.txt'), 'Grüße');
		fs.symlinkSync(path.join(barred, 'Q1 März.txt'), at('link.txt'));
		fs.mkdirSync(at('folder.d'));
		execFileSync('mkfifo', [at('pipe.txt')]);
	});

	async function read(paths, fields) {
		const parameters = { toolParameters: '={{ $json }}', options: { fileField: 'text' } };
		const step = callStep(withFields(credential, fields), 'say', parameters, {
			onError: 'continueRegularOutput',
		});
		return (await run(chain(step), { items: paths.map((words) => ({ words })) })).items('Call');
	}

	test("is read where n8n's file rules allow it", async () => {
		const paths = [at('Q1 März.txt'), pathToFileURL(at('Q1 März.txt')).href, './Q1 März.txt'];

		expect((await read(paths)).map(shown)).toEqual(
			paths.map((given) => [{ text: given }, `data Q1 März.txt ${HELLO}`]),
		);
	});

	test('and nowhere else', async () => {
		const reasons = {
			[path.join(barred, 'Q1 März.txt')]: 'N8N_RESTRICT_FILE_ACCESS_TO',
			[path.relative(allowed, path.join(barred, 'Q1 März.txt'))]: 'file rules',
			[at('link.txt')]: 'file rules',
			[at('gone.txt')]: 'does not exist',
			[at('folder.d')]: 'not a file',
			[at('pipe.txt')]: 'not a file',
		};

		expect((await read(Object.keys(reasons))).map(shown)).toEqual(
			Object.values(reasons).map((reason) => [{ error: expect.stringContaining(reason) }]),
		);
	});
});
