const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { LIMITS } = require('../../../nodes/util');
const { run, start } = require('../../support/engine');
const { listen } = require('../../support/plainServer');
const { waitFor } = require('../../support/processes');
const { rpcError, text } = require('../../support/scriptedServer');
const { AUTO_MAP, callStep, startWorkTool } = require('../../support/workTool');
const { startServer } = require('../../support/servers');
const { chain } = require('../../support/workflows');

const base64 = (content) => Buffer.from(content).toString('base64');
const PNG = base64(Buffer.from('89504e470d0a1a0a00ff', 'hex'));
const image = (data) => ({ type: 'image', mimeType: 'image/png', data });
const resource = (fields) => ({ type: 'resource', resource: fields });
const filesOf = ({ binary = {} }) =>
	Object.entries(binary).map(([key, { fileName, data }]) => [key, fileName, data]);

describe('files out', () => {
	async function itemOf(result, parameters, { methods, ...settings } = {}) {
		const server = await startWorkTool(() => result, { methods });
		const items = (await run(chain(server.step(parameters, settings)))).items('Call');
		expect(items).toHaveLength(1);
		return items[0];
	}

	test.each([1, 2])('each is whole and has its name, in version %i', async (typeVersion) => {
		const content = [
			resource({ uri: 'notes://today', mimeType: 'text/markdown', text: 'Grüße' }),
			image(`data:image/png;base64,${PNG}`),
			resource({ uri: 'file:///Q1%20M%C3%A4rz.xlsx', blob: base64('cells') }),
			{ type: 'audio', mimeType: 'audio/mpeg', data: base64('sound') },
		];

		expect(filesOf(await itemOf({ content }, {}, { typeVersion }))).toEqual([
			['data', 'image.png', PNG],
			['data_1', 'Q1 März.xlsx', base64('cells')],
			['data_2', 'audio_2.mp3', base64('sound')],
			['data_3', 'today.md', base64('Grüße')],
		]);
	});

	test.each([1, 2])('data that is not base64 is reported, in version %i', async (typeVersion) => {
		const content = [image('Rendering failed: out of memory'), image(PNG)];

		const item = await itemOf({ content }, {}, { typeVersion });

		expect(filesOf(item)).toEqual([['data', 'image.png', PNG]]);
		expect(item.json.unreadableFiles).toMatchObject([
			{ error: expect.stringContaining('not base64'), data: 'Rendering failed: out of memory' },
		]);
	});

	test('no copy of a file stays in the data', async () => {
		const structuredContent = { content: [image(PNG)], url: `data:image/png;base64,${PNG}`, n: 1 };

		const { json } = await itemOf({ content: [image(PNG)], structuredContent });

		expect(json).toEqual({ content: [{ type: 'image', mimeType: 'image/png' }], n: 1 });
	});

	test('a link is read on request, from the server and never from the web', async () => {
		const web = await listen((_, response) => response.end('from the web'));
		const links = [
			{ uri: 'store://7', name: 'Report.csv' },
			{ uri: `${web.origin}/a.pdf`, name: 'A' },
		];
		const content = links.map((link) => ({ type: 'resource_link', ...link }));
		const methods = {
			'resources/read': ({ uri }) =>
				uri === 'store://7' ? { contents: [{ uri, text: 'a,b' }] } : rpcError(-32002),
		};

		const unread = await itemOf({ content }, {}, { methods });
		const read = await itemOf({ content }, { options: { readLinks: true } }, { methods });

		expect([unread.json, filesOf(unread)]).toEqual([{ linkedFiles: links }, []]);
		expect(filesOf(read)).toEqual([['data', 'Report.csv', base64('a,b')]]);
		expect(read.json.unreadableFiles).toEqual([
			{ uri: links[1].uri, error: expect.stringContaining('could not be read') },
		]);
		expect(web.requests).toEqual([]);
	});
});

describe('files in', () => {
	const note = { data: base64('Grüße'), mimeType: 'text/plain', fileName: '../Q1 März.txt' };
	const files = (...values) => ({ files: { values } });

	test('as base64, a data URI and text, also inside another argument', async () => {
		const server = await startWorkTool(() => text('ok'));
		const step = server.step({
			toolParameters: '{"mail": {"to": "Kim"}}',
			...files(
				{ name: 'plain' },
				{ name: 'mail.attachments[0].uri', as: 'dataUri' },
				{ name: 'mail.body', binaryProperty: ' other ', as: 'text' },
			),
		});

		await run(chain(step), { binary: [{ data: note, other: note }] });

		const attachments = [{ uri: `data:text/plain;base64,${note.data}` }];
		expect(server.sent).toEqual([
			{ plain: note.data, mail: { to: 'Kim', attachments, body: 'Grüße' } },
		]);
	});

	const string = { type: 'string' };
	const listed = {
		content: string,
		count: { type: 'integer' },
		mail: { type: 'object', properties: { to: string } },
	};
	async function sendTo(properties, name, parameters) {
		const server = await startWorkTool(() => text('ok'), { properties });
		const step = server.step({ ...parameters, ...files({ name }) });
		const { error } = await run(chain(step), {
			items: [{ content: 'own' }],
			binary: [{ data: note }],
		});
		return error ? [error.message, ...server.sent] : server.sent;
	}

	test.each([
		[listed, 'file', '{}', /names "file".*no such parameter.*one of: content\./],
		[listed, 'mail.file', '{}', /no such parameter/],
		[listed, 'content.body', '{}', /no such parameter/],
		[listed, 'count', '{}', /no such parameter that takes text/],
		[{}, 'content', '{}', /no such parameter/],
		[listed, 'content', '{"content": "Hello"}', /also has a value/],
		[listed, 'mail.to', '{"mail": {"to": "Kim"}}', /also has a value/],
	])(
		'a file that was meant for another tool is not sent (%#)',
		async (properties, name, toolParameters, message) => {
			expect(await sendTo(properties, name, { toolParameters })).toEqual([
				expect.stringMatching(message),
			]);
		},
	);

	test.each([
		['content', { toolParameters: '{"content": ""}' }],
		['content', AUTO_MAP],
		[{ __rl: true, mode: 'list', value: 'content' }, {}],
	])('%j takes the file beside %j', async (name, parameters) => {
		expect(await sendTo(listed, name, parameters)).toEqual([{ content: note.data }]);
	});

	test('large files wait for each other, whatever the Concurrency', async () => {
		const open = { now: 0, most: 0 };
		const server = await startWorkTool(async () => {
			open.most = Math.max(open.most, ++open.now);
			await waitFor('a second call', () => open.most > 1);
			await sleep(100);
			open.now--;
			return text('ok');
		});
		const step = server.step({ ...files({ name: 'a' }), options: { concurrency: 16 } });
		const limits = jest.replaceProperty(LIMITS, 'filesInFlightBytes', 20);

		const { json } = await run(chain(step), {
			items: Array(6).fill({}),
			binary: Array(6).fill({ data: note }),
		}).finally(() => limits.restore());

		expect([json('Call').length, open.most]).toEqual([6, 2]);
	});

	const large = { ...note, data: 'AAAA'.repeat(9 * 2 ** 20) };
	test.each([
		[[{ name: 'a', binaryProperty: 'file' }], note, /no file named "file".*one of: data\./],
		[[{ name: 'a' }, { name: 'b' }], large, /has 27 MB.* is 50 MB/],
		[[{ name: 'a', as: 'text' }], { ...note, data: PNG }, /not text in UTF-8/],
		[[{ name: 'a', as: 'path' }], note, /only to a server that n8n starts/],
		[[{ name: 'a' }, { name: 'a' }], note, /File 2 .* would replace/],
		[[{}], note, /has no Tool Parameter/],
	])('%j is refused before anything is sent', async (values, data, message) => {
		const server = await startWorkTool(() => text('ok'));

		const { error } = await run(chain(server.step(files(...values))), { binary: [{ data }] });

		expect(error.message).toMatch(message);
		expect(server.received('initialize')).toEqual([]);
	});

	test('a file that the server has changed or made beside it comes back', async () => {
		const { credential } = await startServer({ tools: require.resolve('../../servers/fileTools') });
		const parameters = {
			toolParameters: '={{ $json }}',
			options: { fileField: '={{ $json.then === "convert" ? "text" : "" }}' },
			...files({ name: 'path', as: 'path' }),
		};
		const step = callStep(credential, 'open_file', parameters, {
			onError: 'continueRegularOutput',
		});
		const items = ['answer', 'edit', 'replace', 'convert', 'link'].map((then) => ({ then }));

		const execution = await run(chain(step), { items, binary: items.map(() => ({ data: note })) });

		expect(execution.items('Call').map(filesOf)).toEqual([
			[],
			[['data', 'Q1 März.txt', base64('grüße')]],
			[['data', 'Q1 März.txt', base64('new')]],
			[['data', 'Q1 März.txt.html', base64('<p>Grüße')]],
			[],
		]);
		expect(execution.json('Call')[4].error).toContain('a link to another file');
	});

	test('by a private path, which is gone however the call ends', async () => {
		const server = await startServer({ tools: require.resolve('../../servers/fileTools') });
		const step = callStep(
			server.credential,
			'open_file',
			{ toolParameters: '={{ $json }}', ...files({ name: 'path', as: 'path' }) },
			{ onError: 'continueRegularOutput' },
		);
		const startWith = (...ends) =>
			start(chain(step), {
				items: ends.map((then) => ({ then })),
				binary: ends.map(() => ({ data: note })),
			});
		const folders = () => server.calls().map((call) => path.resolve(call.arguments.path, '../..'));

		const ended = await (await startWith('answer', 'fail', 'crash')).finished();
		expect(ended.json('Call')).toEqual([
			{ name: 'Q1 März.txt', content: 'Grüße', modes: ['600', '700'] },
			{ error: expect.stringContaining('damaged') },
			{ error: expect.stringContaining('may have run') },
		]);
		expect(folders().map(fs.existsSync)).toEqual([false, false, false]);

		const hanging = await startWith('hang');
		const folder = await waitFor('the call', () => folders()[3]);
		expect(fs.existsSync(folder)).toBe(true);
		await hanging.stop();
		await waitFor('the file to go', () => !fs.existsSync(folder));
	});
});
