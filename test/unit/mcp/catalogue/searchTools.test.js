const fc = require('fast-check');

const { searchTools } = require('../../../../nodes/mcp/catalogue/searchTools');
const searchTerms = require('../../../../nodes/mcp/catalogue/searchTerms');
const { testWithRealTools } = require('./realTools');
const { sampleTools } = require('./sampleTools');

const tool = (name, description, properties = {}) => ({
	name,
	description,
	inputSchema: { type: 'object', properties },
});
const tools = [
	tool('read_file_lines', 'Read file lines. Reads a file, file by file.'),
	tool('files__read_file', 'Gives the contents.'),
	tool('listHTTPHeaders', undefined),
	tool('create-mindmap', 'Draws ideas as a tree.'),
	tool('clone', 'Copies a GitHub repository.'),
	tool('tianqi', '查询城市的天气预报'),
	tool('densha', '電車の時刻表を調べる'),
	tool('pogoda', 'Прогноз погоды'),
	tool('menu', 'Finds a café'),
	tool('convert', 'Changes units.', {
		to: { enum: ['celsius'], description: 'Temperature scale' },
	}),
	tool('send', 'Sends an invoice.'),
	tool('invoice', 'Makes a bill.'),
	tool('the', 'Odd but legal.'),
	tool('The', 'Odd but legal.'),
];
const names = (query, list = tools) => searchTools(list, query).map(({ name }) => name);

test.each([
	['http header', 'listHTTPHeaders'],
	['drawing an idea', 'create-mindmap'],
	['mind map', 'create-mindmap'],
	['github', 'clone'],
	['repo', 'clone'],
	['明天北京天气怎么样', 'tianqi'],
	['東京の電車', 'densha'],
	['ＣＡＦＥ', 'menu'],
	['celsius', 'convert'],
	['temperature', 'convert'],
	['convret', 'convert'],
	['celcius', 'convert'],
	['mindmp', 'create-mindmap'],
	['gitthub', 'clone'],
	['погода', 'pogoda'],
	['invoices', 'invoice'],
	['read_file', 'files__read_file'],
	[' `READ_FILE` ', 'files__read_file'],
	['read lines of a file with files__read_file.', 'files__read_file'],
	['the', 'the'],
	['The', 'The'],
])('%j finds %s first', (query, name) => {
	expect(names(query)[0]).toBe(name);
});

test.each(['', '  ', '?!', 'zebra', 'of a', '__proto__', 'constructor'])(
	'%j matches nothing',
	(query) => {
		expect(names(query)).toEqual([]);
	},
);

test.each([
	['verb first', (verb, noun) => `${verb}-${noun}`],
	['verb last', (verb, noun) => `${noun.replace('-', '_')}_${verb}`],
])('the verb of a query orders tools that otherwise match alike, with the %s', (_, nameOf) => {
	const list = ['todo-task', 'mail', 'event', 'folder', 'page', 'chat'].flatMap((noun) => [
		tool(nameOf('create', noun), `Makes a new object. ${'Creates things, with care. '.repeat(9)}`),
		tool(nameOf('delete', noun), `Delete a ${noun} object.`),
	]);
	for (const query of ['create a todo task', 'please create todo tasks'])
		expect(names(query, list)[0]).toBe(nameOf('create', 'todo-task'));
});

test('tools match alike whichever longer forms of the query’s words they hold', () => {
	const list = ['todo-task', 'mail', 'event', 'folder'].flatMap((noun) => [
		tool(`create-${noun}`, `Makes one. Takes a todolist. ${'Creates a createddate. '.repeat(9)}`),
		tool(`delete-${noun}`, `Delete a ${noun} by its todoid or taskid.`),
	]);
	expect(names('create a todo task', list)[0]).toBe('create-todo-task');
});

test('the verb of a query lifts no tool over one that matches its other words better', () => {
	const list = [
		...['invoice', 'mail', 'event', 'page'].map((noun) => tool(`get_${noun}`, 'Reads one.')),
		tool('invoice_archive', 'Invoices that are overdue, by customer and by year.'),
	];
	expect(names('get overdue invoice', list).slice(0, 2)).toEqual([
		'invoice_archive',
		'get_invoice',
	]);
});

test('a list that is fetched again shares its index, unless a word of it has changed', () => {
	const [again, changed] = [structuredClone(sampleTools), structuredClone(sampleTools)];
	changed[0].inputSchema.properties.source.description = 'Where the zebra is';
	const queried = jest.spyOn(searchTerms, 'queryTerms');

	expect(searchTools(sampleTools, 'zebra')).toEqual([]);
	expect(searchTools(again, 'move file')[0]).toBe(again[0]);
	expect(searchTools(changed, 'zebra')).toEqual([changed[0]]);

	const [first, second, third] = queried.mock.calls.map(([, index]) => index);
	expect([second === first, third === first]).toEqual([true, false]);
	queried.mockRestore();
});

test('returns the given objects, with a repeated name after the others', () => {
	const list = [tool('get_news', 'News'), tool('get_news', 'News'), tool('feed', 'Has some news')];
	expect(searchTools(list, 'news').map((found) => list.indexOf(found))).toEqual([0, 2, 1]);
});

test('a query that is a repeated name gives every tool of that name first', () => {
	const list = [tool('get_news', 'News'), tool('feed', 'Has some news'), tool('get_news', 'More')];
	expect(searchTools(list, 'get_news').map((found) => list.indexOf(found))).toEqual([0, 2, 1]);
});

test('a list that starts like an earlier one is searched as it is now', () => {
	const [clock, calendar, timer] = [tool('clock'), tool('calendar'), tool('timer')];
	expect(names('calendar', [clock, calendar])).toEqual(['calendar']);
	expect(names('calendar', [clock, timer])).toEqual([]);
});

test('reads the descriptions of the same tools once', () => {
	const read = jest.fn(() => 'Tells the time');
	const list = [Object.defineProperty(tool('clock'), 'description', { get: read })];
	expect([names('time', list), names('tell', [...list])]).toEqual([['clock'], ['clock']]);
	expect(read).toHaveBeenCalledTimes(1);
});

test('copes with no tools and with huge texts', () => {
	expect(names('anything', [])).toEqual([]);
	expect(names(`needle ${'x'.repeat(1e6)}`, [tool('a', `needle ${'aB'.repeat(1e6)}`)])).toEqual([
		'a',
	]);
});

test('any name finds its tool first, and no tool comes twice', () => {
	const name = fc.string({ unit: 'grapheme', minLength: 1 }).filter((text) => text === text.trim());
	fc.assert(
		fc.property(fc.uniqueArray(name, { minLength: 1 }), (all) => {
			const found = names(
				all[0],
				all.map((each) => tool(each, all.join(' '))),
			);
			expect(found[0]).toBe(all[0]);
			expect(new Set(found).size).toBe(found.length);
		}),
		{ seed: 1 },
	);
});

testWithRealTools(
	'each real tool is found first by its name, with or without its server',
	(real) => {
		const prefixed = real.map((each) => ({ ...each, name: `${each.server}__${each.name}` }));
		for (const list of [real, prefixed]) {
			expect(list.map(({ name }) => names(name, list)[0])).toEqual(list.map(({ name }) => name));
		}
	},
);
