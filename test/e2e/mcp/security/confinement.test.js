// What a local server can reach in a real n8n on Node 26. All secrets are the test n8n's own.
const fs = require('node:fs');
const path = require('node:path');
const { name: PACKAGE } = require('../../../../package.json');
const { ensureChromium } = require('../../../../scripts/lib/chromium');
const { tempFolder } = require('../../../support/cleanup');
const {
	commandCredential,
	configCredential,
	environmentRows,
} = require('../../../support/credentials');
const { sharedN8n } = require('../../../support/n8n');
const { listen } = require('../../../support/plainServer');
const { waitFor } = require('../../../support/processes');
const { answerOf, each, reach, reachServer } = require('../../../support/reach');
const real = require('../../../support/realServers');
const { packageCredential, startServer } = require('../../../support/servers');
const { chain, executeTool, mcpClient, node } = require('../../../support/workflows');
const { callStep } = require('../../../support/workTool');

ensureChromium();

const n8n = sharedN8n();
const inN8n = (...names) => path.join(n8n.userFolder, '.n8n', ...names);
const installed = (file) => inN8n('nodes/node_modules', PACKAGE, file);

function folderWith(name) {
	const folder = tempFolder();
	fs.writeFileSync(path.join(folder, name), name);
	return folder;
}

describe("n8n's key, database, environment, code and process", () => {
	const { encryptionKey } = JSON.parse(fs.readFileSync(inN8n('config'), 'utf8'));
	const secrets = {
		key: [inN8n('config'), encryptionKey],
		database: [inN8n('database.sqlite'), 'credentials_entity'],
		environment: [`/proc/${n8n.pid}/environ`, encryptionKey],
	};
	const attempts = {
		...Object.fromEntries(
			Object.entries(secrets).flatMap(([name, secret]) =>
				['read', 'symlink', 'proc', 'child'].map((way) => [`${name}: ${way}`, [way, ...secret]]),
			),
		),
		'key: hard link': ['hardlink', ...secrets.key],
		"key: n8n's own root": ['read', `/proc/${n8n.pid}/root${inN8n('config')}`, encryptionKey],
		"database's log": ['read', inN8n('database.sqlite-wal')],
		'change the database': ['change', inN8n('database.sqlite')],
		'read a node': ['read', installed('package.json')],
		'change the launcher': ['change', installed('dist/lib/launcher.js')],
		'add to a node': ['make', installed('added.txt')],
		"add to n8n's folder": ['make', inN8n('added.txt')],
		signal: ['signal', n8n.pid],
	};

	test.each([
		['the default', { access: undefined }],
		['a folder that holds them', { writeFolders: n8n.userFolder }],
	])('are barred with %s', async (_, fields) => {
		const outcomes = await answerOf(n8n, await fixtureFolders(fields), 'reach', attempts);

		expect(outcomes).toEqual(each(attempts, 'barred'));
	});

	test('are reached with Everything', async () => {
		expect(await reach(n8n, { access: 'all' }, attempts)).toEqual(each(attempts, 'reached'));
	});
});

/** The fixture, under Only These Folders unless `access` is given, with its journal's folder added to those that it may change. */
async function fixtureFolders({ writeFolders = '', tools, ...fields }) {
	const { credential, args } = await reachServer({ access: 'folders', ...fields }, tools);
	const journal = path.dirname(args.find((word) => word.startsWith('--log=')).slice(6));
	credential.data.writeFolders = `${writeFolders}\n${journal}`;
	return credential;
}

describe('the default', () => {
	test("leaves the user's own folders open, inside n8n's folder too", async () => {
		fs.mkdirSync(inN8n('my-data'));
		const attempts = {
			"in n8n's folder": ['make', inN8n('my-data/notes/a.txt')],
			elsewhere: ['make', path.join(tempFolder(), 'a.txt')],
			'in the working folder': ['make', 'new-folder/a.txt'],
			network: ['connect', (await listen(() => {})).port],
		};

		expect(await reach(n8n, {}, attempts)).toEqual(each(attempts, 'reached'));
	});

	test("loads nothing from the credential's variables before the rules hold", async () => {
		const [folder, { credential }] = [tempFolder(), await reachServer()];
		const [preload, outcome] = ['preload.js', 'outcome'].map((name) => path.join(folder, name));
		const script = `const fs = require('fs'); let seen = 'reached';
			try { fs.openSync(${JSON.stringify(inN8n('config'))}); } catch (error) { seen = error.code; }
			fs.appendFileSync(${JSON.stringify(outcome)}, seen);`;
		fs.writeFileSync(preload, script);
		Object.assign(credential.data, environmentRows({ NODE_OPTIONS: `-r ${preload}` }));

		await answerOf(n8n, credential, 'echo');

		expect(fs.readFileSync(outcome, 'utf8')).toBe('EACCES');
	});

	test("keeps a Node server's compiled code for its next start, where no other can change it", async () => {
		// n8n's own Node, as the one that runs the tests may be too old to keep any.
		const credential = commandCredential('node', (await startServer()).args);
		const cacheOfStart = async () =>
			(await answerOf(n8n, credential, 'whoami')).env.NODE_COMPILE_CACHE;

		const cache = await cacheOfStart();

		const holdsCode = () => fs.readdirSync(cache, { recursive: true }).length > 1;
		await waitFor('the server to save its code', holdsCode);
		expect(await cacheOfStart()).toBe(cache);
		const attempts = { plant: ['make', path.join(cache, 'planted')] };
		expect(await reach(n8n, {}, attempts)).toEqual({ plant: 'barred' });
	});

	test("is told by the credential's test and Inspect Server, as is Everything", async () => {
		const { command, args, credential } = await reachServer();
		const pasted = configCredential({ mcpServers: { one: { command, args } } }, { access: 'all' });

		const inspected = await n8n.run(
			chain(mcpClient('Look', credential, { operation: 'inspectServer' })),
		);

		expect(inspected.json('Look')[0].servers[0].access).toMatch(/^Confined: n8n's own files/);
		expect((await n8n.testCredential(credential)).message).toContain('Confined:');
		expect((await n8n.testCredential(pasted)).message).toContain('Not confined, as Access is');
	});

	test('names the setting when a tool or a start fails on a barred path', async () => {
		const { credential } = await reachServer();
		const file = inN8n('memory.json');
		const script = `require('fs').writeFileSync(${JSON.stringify(file)}, '')`;

		const call = await n8n.run(chain(executeTool('Save', credential, 'save', { file })));
		const start = await n8n.testCredential(commandCredential(process.execPath, ['-e', script]));

		for (const { message, description = '' } of [call.error, start])
			expect(message + description).toMatch(/Access in the credential.*Make a folder/);
	});

	test('still tells a missing program from one that may not run', async () => {
		const text = path.join(folderWith('notes.txt'), 'notes.txt');

		const missing = await n8n.testCredential(commandCredential('no-such-program'));
		const plain = await n8n.testCredential(commandCredential(text));

		expect(missing.message).toContain('The command "no-such-program" was not found');
		expect(plain.message).toContain('n8n may not run it as a program');
	});

	test('runs the real servers', async () => {
		const excel = real.excelServer();
		const cells = { sheetName: 'Flats', newSheet: true, range: 'A1:A1', values: [['Porto']] };
		const calls = [
			[real.playwrightServer(), 'browser_evaluate', { function: '() => 6 * 7 + "!"' }, '42!'],
			[await real.startPython(), 'search_flats', { city: 'Porto' }, 'Ribeira'],
			[real.dbhubServer(), 'orders_of', { customer: 'C2' }, 'Chair'],
			[real.echartsServer(), 'generate_bar_chart', { data: [{ category: 'a', value: 2 }] }, 'png'],
			[excel, 'excel_write_to_sheet', { fileAbsolutePath: excel.file, ...cells }, 'Porto'],
		];
		const steps = calls.map(([{ credential }, tool, args]) =>
			executeTool(tool, credential, tool, args),
		);
		const list = mcpClient('List', real.ms365Server().credential, { output: 'result' });

		const execution = await (await n8n.start(chain(...steps, list))).finished(280_000);

		for (const [, tool, , expected] of calls)
			expect(JSON.stringify(execution.json(tool))).toContain(expected);
		expect(execution.json('List')[0].tools).toHaveLength(344);
	}, 300_000);
});

test.each(['protected', 'folders'])(
	'a file reaches a running server by its path, with %s',
	async (access) => {
		const credential = await fixtureFolders({
			access,
			tools: require.resolve('../../../servers/fileTools'),
		});
		const makeFile = node(
			'File',
			'n8n-nodes-base.convertToFile',
			{ operation: 'toText', sourceProperty: 'words' },
			{ typeVersion: 1.1 },
		);
		const words = node(
			'Words',
			'n8n-nodes-base.set',
			{ mode: 'raw', jsonOutput: '{ "words": "Hello" }' },
			{ typeVersion: 3.4 },
		);
		const files = { values: [{ binaryProperty: 'data', name: 'path', as: 'path' }] };
		const open = callStep(credential, 'open_file', { files });

		const execution = await n8n.run(
			chain(executeTool('First', credential, 'echo'), words, makeFile, open),
		);

		expect(execution.json('Call')).toMatchObject([{ content: 'Hello' }]);
	},
);

describe('Only These Folders', () => {
	test.each([true, false])('gives the listed folders alone, with network: %s', async (network) => {
		const [toRead, toChange, other] = ['a', 'b', 'c'].map(folderWith);
		const fields = { readFolders: `\n "${toRead}/" \r\n`, writeFolders: toChange, network };
		const allowed = {
			read: ['read', `${toRead}/a`],
			list: ['list', toRead],
			write: ['make', `${toChange}/new/b`],
			'own home': ['make', '~/.login/token'],
		};
		const barred = {
			'write where it may read': ['change', `${toRead}/a`],
			'read another': ['read', `${other}/c`],
			'link to another': ['symlink', `${other}/c`],
			'list another': ['list', other],
			'write another': ['make', `${other}/new`],
		};
		const connect = ['connect', (await listen(() => {})).port];

		const credential = await fixtureFolders(fields);
		const outcomes = await answerOf(n8n, credential, 'reach', { ...allowed, ...barred, connect });

		expect(outcomes).toEqual({
			...each(allowed, 'reached'),
			...each(barred, 'barred'),
			connect: network ? 'reached' : 'barred',
		});
	});

	test('holds a file server that was told to serve more, and names the field', async () => {
		const [listed, other] = ['a', 'b'].map(folderWith);
		const credential = packageCredential(
			'@modelcontextprotocol/server-filesystem',
			[listed, other],
			{
				access: 'folders',
				readFolders: listed,
			},
		);
		const read = (name, file) => executeTool(name, credential, 'read_text_file', { path: file });

		const execution = await n8n.run(chain(read('In', `${listed}/a`), read('Out', `${other}/b`)));

		expect(execution.json('In')[0].result.content[0].text).toBe('a');
		expect(execution.error.message + execution.error.description).toContain('Folders to Read');
	});

	test('runs a Python server with no folder listed', async () => {
		const { credential } = await real.startPython({ fields: { access: 'folders' } });

		expect(await n8n.testCredential(credential)).toMatchObject({
			status: 'OK',
			message: expect.stringContaining('Confined to the listed folders, with the network.'),
		});
	});

	test.each([
		['/no/such/folder', 'The folder "/no/such/folder" does not exist'],
		['data', 'Write one full path on each line'],
		['/data, /srv', 'Write one full path on each line'],
	])('refuses the list %j', async (readFolders, words) => {
		const server = await reachServer({ access: 'folders', readFolders });

		expect((await n8n.testCredential(server.credential)).message).toContain(words);
		expect(server.pids()).toEqual([]);
	});
});
