const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { ensureChromium } = require('../../../../scripts/lib/chromium');
const { hashOf, pictureOf } = require('../../../servers/modelTools');
const { tempFolder } = require('../../../support/cleanup');
const { call } = require('../../../support/model');
const { listen } = require('../../../support/plainServer');
const { playwrightServer } = require('../../../support/realServers');
const { packageCredential } = require('../../../support/servers');
const { node } = require('../../../support/workflows');
const { answerIn, answers, fileNameIn, runAgent } = require('../../McpToolkit/support');
const {
	AGENTS,
	download,
	getFiles,
	ownerIn,
	runBetween,
	startModelServer,
	toolNode,
	toolkit,
} = require('./support');

ensureChromium();

const noise = (bytes) => createHash('shake256', { outputLength: bytes }).update('noise').digest();

const WAYS = {
	'the toolkit': {
		nodeFor: (credential) => toolkit('Kit', credential),
		callOf: (name, args) => call(`Kit_${name}`, args),
		textOf: answerIn,
	},
	'a tool node': {
		nodeFor: (credential) => toolNode('Kit', credential, { operation: 'executeTool' }),
		callOf: (tool_name, args) => call('Kit', { tool_name, tool_parameters: JSON.stringify(args) }),
		textOf: (result) => JSON.parse(result)[0].result.content[0].text,
	},
};

describe.each(AGENTS)('%s', (caller) => {
	test('passes a screenshot to another server, and the next node has it', async () => {
		const page = await listen((_, response) =>
			response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Flats in Porto</h1>'),
		);
		const archive = await startModelServer();
		const tools = [
			toolkit('Browser', playwrightServer().credential),
			toolkit('Archive', archive.credential),
		];

		const { model, execution } = await runBetween(
			caller,
			tools,
			[
				call('Browser_browser_navigate', { url: page.origin }),
				call('Browser_browser_take_screenshot', { type: 'png' }),
				({ results }) => call('Archive_upload', { content: fileNameIn(results[1]) }),
			],
			{ after: [getFiles()] },
		);

		const sent = archive.calls()[0].arguments.content;
		const [{ json, binary }] = execution.items('Files');
		expect(json).toEqual({ output: 'Done' });
		expect(binary).toEqual({ f1: expect.objectContaining({ mimeType: 'image/png' }) });
		expect(binary.f1.fileName).toMatch(/\.png$/);
		const picture = await download(binary.f1);
		expect(picture.subarray(1, 4).toString()).toBe('PNG');
		expect(picture.toString('base64')).toBe(sent);
		for (const { body } of model.requests) {
			expect(JSON.stringify(body)).not.toContain(sent.slice(0, 24));
			expect(JSON.stringify(body)).not.toMatch(/[A-Za-z0-9+/]{100}/);
		}
	}, 120_000);

	describe.each(Object.entries(WAYS))('through %s', (_, { nodeFor, callOf, textOf }) => {
		test('a page with inline images that is edited and written back differs only by the edit', async () => {
			const folder = tempFolder();
			const file = path.join(folder, 'page.html');
			const [small, large] = [300, 60_000].map((bytes) => noise(bytes).toString('base64'));
			const html = `<h1>Wellcome</h1>\r\n<img src="data:image/png;base64,${small}">\n<p style="background:url(data:image/jpeg;base64,${large})">ü</p>\n`;
			fs.writeFileSync(file, html);
			const mend = (text) => text.replace('Wellcome', 'Welcome');

			const { model } = await runAgent(
				caller,
				[nodeFor(packageCredential('@modelcontextprotocol/server-filesystem', [folder]))],
				[
					callOf('read_text_file', { path: file }),
					({ results }) => callOf('write_file', { path: file, content: mend(textOf(results[0])) }),
				],
			);

			expect(fs.readFileSync(file, 'utf8')).toBe(mend(html));
			for (const data of [small, large])
				expect(JSON.stringify(model.requests)).not.toContain(data.slice(0, 24));
		});

		test("the item's file goes by its name, and an unknown name lists the known ones", async () => {
			const server = await startModelServer();
			const bytes = noise(3000);
			const toFile = node(
				'To File',
				'n8n-nodes-base.convertToFile',
				{ operation: 'toBinary', sourceProperty: 'file', options: { fileName: 'invoice.pdf' } },
				{ typeVersion: 1.1 },
			);

			const { model } = await runBetween(
				caller,
				[nodeFor(server.credential)],
				[
					callOf('upload', { content: 'n8n-file:data' }),
					callOf('draw', { owner: 'ann' }),
					callOf('upload', { content: 'n8n-file:f7' }),
				],
				{ before: [toFile], items: [{ file: bytes.toString('base64') }] },
			);

			const [hash, , unknown] = model.results();
			expect(JSON.stringify(model.tools())).toMatch(/n8n-file:data \(\\"invoice\.pdf/);
			expect(hash).toContain(hashOf(bytes));
			expect(unknown).toContain('The known files are: n8n-file:data, n8n-file:f1_');
			expect(server.calls().map(({ name }) => name)).toEqual(['upload', 'draw']);
		});
	});
});

describe('an agent with several items', () => {
	const items = [{ owner: 'ann' }, { owner: 'bob' }];
	const script = [
		(request) => call('Kit_draw', { owner: ownerIn(request) }),
		({ results }) => call('Kit_upload', { content: fileNameIn(results[0]) }),
		({ results }) => answerIn(results[1]),
	];
	const run = async (caller) =>
		runBetween(caller, [toolkit('Kit', (await startModelServer()).credential)], script, {
			items,
			after: [getFiles()],
		});

	test('under Agent 3, each item has its own files', async () => {
		const { execution } = await run('Agent 3');

		const output = execution.items('Files');
		const pictures = items.map(({ owner }) => pictureOf(owner));
		expect(output.map(({ json }) => json.output)).toEqual(pictures.map(hashOf));
		expect(output.map(({ binary }) => Object.keys(binary))).toEqual([['f1'], ['f1']]);
		expect(await Promise.all(output.map(({ binary }) => download(binary.f1)))).toEqual(pictures);
	});

	test('under Agent 2, Get Agent Files does not guess whose a file is', async () => {
		const { execution } = await run('Agent 2');

		expect(execution.error.message).toMatch(/several items at once.*Loop Over Items/);
	});
});

test('without files, Get Agent Files passes its items on and says why', async () => {
	const { credential } = await startModelServer();

	const { execution, model } = await runBetween(
		'Agent 3',
		[toolkit('Kit', credential)],
		[call('Kit_add', { a: 1, b: 2 })],
		{ after: [getFiles()] },
	);

	expect(answers(model)).toEqual(['3']);
	expect(execution.items('Files')).toEqual([{ json: { output: 'Done' }, pairedItem: { item: 0 } }]);
	expect(execution.runData.Files[0].hints[0].message).toContain('No MCP tool gave an agent a file');
});
