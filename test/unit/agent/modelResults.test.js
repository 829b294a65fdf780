const { createHash } = require('node:crypto');
const fc = require('fast-check');
const { fitResult, fitText, fitValue, wholeText } = require('../../../nodes/agent/fitResult');
const { capText } = require('../../../nodes/util');
const { isSmallCatalogue, toolListing } = require('../../../nodes/agent/toolListing');

const block = (text) => ({ type: 'text', text });
const textOf = (result) => capText(wholeText(result), 25_000);
const base64 = (bytes, encoding = 'base64') =>
	createHash('shake256', { outputLength: bytes }).update('seed').digest(encoding);

describe('base64', () => {
	const data = base64(6000);

	test.each([
		['an image', { content: [{ type: 'image', mimeType: 'image/png', data }] }],
		['a blob', { content: [{ type: 'resource', resource: { uri: 'a://b', blob: data } }] }],
		['a data URI', { content: [block(`![shot](data:image/png;base64,${data})`)] }],
		['JSON text', { content: [block(JSON.stringify({ file: data }))] }],
		['structured content', { structuredContent: { files: [{ body: data }] } }],
		['wrapped lines', { content: [block(data.replace(/.{76}/g, '$&\r\n'))] }],
		[
			'wrapped lines in JSON text',
			{ content: [block(JSON.stringify(data.replace(/.{60}/g, '$&\n')))] },
		],
		['lines of another width', { content: [block(data.replace(/.{80}/g, '$&\n'))] }],
		['indented lines', { content: [block(`key: |\n  ${data.replace(/.{64}/g, '$&\n  ')}`)] }],
		["PHP's JSON text", { content: [block(`{"file":"${data.replaceAll('/', '\\/')}"}`)] }],
		[".NET's JSON text", { content: [block(`{"file":"${data.replaceAll('+', '\\u002B')}"}`)] }],
		[
			'a short data URI with a parameter',
			{ content: [block(`data:image/svg+xml;charset=utf-8;base64,${base64(300)}`)] },
		],
		['a field after a link', { content: [block(`{"url":"https://a.test/b","file":"${data}"}`)] }],
		['the URL alphabet', { content: [block(base64(6000, 'base64url'))] }],
	])('is left out of %s', (_, result) => {
		for (const text of [textOf(result), JSON.stringify(fitResult(result, 25_000))]) {
			expect(text).toContain('bytes of binary data left out');
			expect(text.length).toBeLessThan(250);
		}
	});

	test('is left out of a 30 MB text', () => {
		expect(textOf({ content: [block(data.repeat(4000))] })).toBe(
			'[about 24000000 bytes of binary data left out]',
		);
	});

	test.each([
		['a gene sequence', 'ACGT'.repeat(500)],
		['a gene sequence with masked parts', 'ACGTacgt'.repeat(300)],
		['a list of hashes', `${base64(32, 'hex')}\n`.repeat(40)],
		[
			'a list of paths',
			Array.from({ length: 30 }, (_, at) => `src/Main/${'a'.repeat(52 + (at % 9))}\n`).join(''),
		],
		['an alignment', 'ACGTacgt-RY'.repeat(300)],
		['hex', `0x${base64(800, 'hex').toUpperCase()}`],
		['a signed link', `Get https://files.test/a.pdf?signature=${base64(900, 'base64url')}&v=1`],
		['a cursor', `{"nextPageToken": "${base64(900)}"}`],
		['an escaped cursor', `{"cursor":"${base64(900).replaceAll('/', '\\/')}"}`],
		['escaped paths', JSON.stringify('src/Main/Shop\n'.repeat(200)).replaceAll('/', '\\/')],
		['a short token', base64(300)],
		['a rule', `Top${'-'.repeat(2000)}1`],
	])('%s stays', (_, text) => {
		expect(textOf({ content: [block(text)] })).toBe(text);
	});

	test.each([
		['text beside a MIME type', { mimeType: 'text/csv', data: 'city,flats\nOslo,3' }],
		["an image's address", { type: 'image', data: 'https://files.test/cat.png' }],
		['a cursor', { next_cursor: base64(900) }],
	])('%s stays in structured content', (_, structuredContent) => {
		expect(JSON.parse(textOf({ structuredContent }))).toEqual(structuredContent);
	});

	test('is left out of failures, resources and prompts', () => {
		expect(fitText(`Bad image ${data}`)).toBe(
			'Bad image [about 6000 bytes of binary data left out]',
		);
		expect(JSON.stringify(fitValue({ contents: [{ uri: 'a', blob: data }] }, 100))).toContain(
			'left out',
		);
	});
});

describe('structured content', () => {
	test.each([
		['the same JSON, spelled otherwise', ['{ "b": 2, "a": 1 }'], { a: 1, b: 2 }],
		['JSON after a lead', ['Found: [{"a":1}]'], { result: [{ a: 1 }] }],
		['JSON in a code fence', ['```json\n{"a":1}\n```'], { a: 1 }],
		['the text in a wrapper', ['Sunny'], { result: 'Sunny' }],
		['a list of the blocks', ['{"a":1}', '{"a":2}'], { result: [{ a: 1 }, { a: 2 }] }],
	])('is not repeated where it is %s', (_, texts, structuredContent) => {
		expect(textOf({ content: texts.map(block), structuredContent })).toBe(texts.join('\n'));
	});

	test('is kept where it says more than the text', () => {
		const result = { content: [block('Found 1')], structuredContent: { ids: [7] } };
		expect(textOf(result)).toBe('Found 1\n{"ids":[7]}');
	});

	test('is kept where its keys tell equal values apart', () => {
		const result = { content: [block('3')], structuredContent: { adults: 3, children: 3 } };
		expect(textOf(result)).toBe('3\n{"adults":3,"children":3}');
	});

	test('keeps a key named __proto__', () => {
		const text = '{"__proto__":{"a":1}}';
		expect(textOf({ structuredContent: JSON.parse(text) })).toBe(text);
	});
});

test.each([[{ content: [] }], [{ content: [block('')] }], [{}]])(
	'%j is said to be empty',
	(result) => {
		expect(textOf(result)).toBe('The tool ran and returned nothing.');
	},
);

test.each([['Sunny'], [['Sunny']], [block('Sunny')]])('the content %j is not lost', (content) => {
	expect(textOf({ content })).toBe('Sunny');
});

test('a cut keeps the start, splits no character and counts what is missing', () => {
	fc.assert(
		fc.property(fc.string({ unit: 'grapheme', maxLength: 80 }), fc.nat(30), (text, tokens) => {
			const [kept, note] = capText(text, tokens).split('\n[Cut to about ');
			expect(text.startsWith(kept) && kept.isWellFormed()).toBe(true);
			expect(kept.length).toBeLessThanOrEqual(tokens * 4);
			if (kept === text) expect(note).toBeUndefined();
			else expect(note).toContain(`the last ${text.length - kept.length} of ${text.length} `);
		}),
		{ seed: 4 },
	);
});

describe('a listing', () => {
	const toolsOf = (count, description = 'Does a job') =>
		Array.from({ length: count }, (_, at) => ({
			name: `job_${at}`,
			description,
			inputSchema: { type: 'object' },
		}));

	test('is whole for a few dozen tools, but not for more or for wordy ones', () => {
		const catalogues = [toolsOf(64), toolsOf(65), toolsOf(10, 'word '.repeat(2000))];
		expect(catalogues.map((tools) => isSmallCatalogue(tools))).toEqual([true, false, false]);
	});

	test('of thousands of tools says how many it names', () => {
		const { note, tools } = toolListing(toolsOf(5000), '', 25_000);
		expect(note).toContain(`the first ${tools.length} of 5000`);
		expect(JSON.stringify(tools).length).toBeLessThanOrEqual(16_000);
	});

	test('gives five schemas for a query, and names the next matches', () => {
		const { note, tools } = toolListing(toolsOf(100), 'job', 25_000);
		expect(tools.map(({ schema }) => schema)).toEqual(Array(5).fill({ type: 'object' }));
		expect(note).toContain('job_5');
	});

	describe('of large schemas', () => {
		const fields = (count) =>
			Object.fromEntries(
				Array.from({ length: count }, (_, at) => [
					`field_${at}`,
					{ type: 'string', description: `The "${at}" field. `.repeat(8) },
				]),
			);
		const toolOf = (name, count) => ({
			name,
			description: 'Files a report',
			inputSchema: {
				type: 'object',
				properties: { body: { $ref: '#/$defs/body' }, site: { type: 'string' } },
				required: ['site'],
				$defs: { body: { type: 'object', properties: fields(count) } },
			},
		});
		const tools = [toolOf('a_1', 60), toolOf('a_2', 60), toolOf('a_3', 2), toolOf('huge', 500)];
		const search = (query) => {
			const reply = toolListing(tools, query, 25_000);
			expect(JSON.stringify(reply).length).toBeLessThan(16_100);
			return reply;
		};

		test('gives the best match whole, shortens what does not fit, and gives that by name', () => {
			const [best, second, small] = search('report').tools;
			expect([best.schema, small.schema]).toEqual([tools[0].inputSchema, tools[2].inputSchema]);
			expect(second).toMatchObject({ name: 'a_2', parameters: ['site', 'body'] });
			expect(second.schema).toBeUndefined();
			expect(search('a_2').tools[0].schema).toEqual(tools[1].inputSchema);
		});

		test('outlines the parameters that allOf and a union bring in', () => {
			const { inputSchema, ...tool } = tools[3];
			const { $defs, ...own } = inputSchema;
			const anyOf = ['id', 'url'].map((name) => ({ properties: { [name]: { type: 'string' } } }));
			const joined = { ...tool, inputSchema: { allOf: [own], anyOf, $defs } };
			const [{ schema }] = toolListing([joined], 'huge', 25_000).tools;
			expect(Object.keys(schema.properties).sort()).toEqual(['body', 'id', 'site', 'url']);
			expect(schema.required).toEqual(['site']);
		});

		test('outlines one that is too large by itself, and gives all of it in parts', () => {
			const [{ schema, shortened }] = search('huge').tools;
			expect(Object.keys(schema.properties)).toEqual(['site', 'body']);
			expect(schema.properties.body.type).toBe('object');
			const count = Number(/to "huge part (\d+)"/.exec(shortened)[1]);
			const parts = Array.from({ length: count }, (_, at) => search(`huge part ${at + 1}`).text);
			expect(JSON.parse(parts.join('')).schema).toEqual(tools[3].inputSchema);
		});
	});

	test('says when nothing matches, and shows what there is', () => {
		expect(toolListing(toolsOf(2), 'zebra', 25_000)).toMatchObject({
			noMatch: expect.stringContaining('No tool matches'),
			tools: [{ name: 'job_0' }, { name: 'job_1' }],
		});
	});

	test('keeps to the cap when one tool alone is over it, and keeps its schema', () => {
		const listing = toolListing(toolsOf(3, 'word '.repeat(100_000)), 'job_1', 1000);
		expect(listing.tools[0]).toMatchObject({ name: 'job_1', schema: { type: 'object' } });
		expect(listing.tools[0].description).toContain('Cut to about');
		expect(JSON.stringify(listing).length).toBeLessThan(4500);
	});
});
