const fc = require('fast-check');

const { offeredNames } = require('../../../nodes/agent/toolkit/toolNames');
const { testWithRealTools } = require('../mcp/catalogue/realTools');

function expectUsable(names) {
	expect(names.filter((name) => !/^[a-zA-Z_][\w-]{0,63}$/.test(name))).toEqual([]);
	expect(new Set(names.map((name) => name.toLowerCase())).size).toBe(names.length);
}

const acrossNodes = (nodes, tools) =>
	nodes.flatMap((node) =>
		offeredNames(
			node,
			tools,
			nodes.filter((other) => other !== node),
		),
	);

test.each([
	['MCP Toolkit', 'read_file', 'MCP_Toolkit_read_file'],
	['Café (EU)', 'get-sum', 'Cafe_EU_get-sum'],
	['1st', 'a', '_1st_a'],
	['工具', 'a', 'MCP_a'],
	['Files', 'fs.read', expect.stringMatching(/^Files_[a-z]{6}_fs_read$/)],
])('node %s offers %s plainly', (node, tool, name) => {
	expect(offeredNames(node, [tool], ['MCP Toolkit1', 'MCP Toolkit 2'])).toEqual([name]);
});

test.each([50, 56, 57, 58, 62, 63, 64])('a name of %i characters stays whole', (length) => {
	const tool = 'x'.repeat(length);
	const names = acrossNodes(length < 64 ? ['MCP Toolkit', 'MCP Toolkit1'] : ['MCP Toolkit'], [
		tool,
	]);
	expectUsable(names);
	expect(names.map((name) => name.slice(-length))).toEqual(names.map(() => tool));
});

test('names differ across nodes that look alike', () => {
	const nodes = [
		'a',
		'A',
		'a_b',
		'a b',
		'a.b',
		'工具',
		'文件',
		'MCP',
		`${'n'.repeat(70)}1`,
		`${'n'.repeat(70)}2`,
	];
	const long = 'x'.repeat(127);
	expectUsable(
		acrossNodes(nodes, [
			'c',
			'c',
			'C',
			'b_c',
			'b.c',
			'查询',
			'搜索',
			'',
			`${long}1`,
			`1${long}`,
			`2${long}`,
			'y'.repeat(64),
		]),
	);
});

test('a name does not pass to another tool when the list changes', () => {
	const tools = ['a.b', 'a_b', 'Read', 'read', '查询', '搜索'];
	const names = offeredNames('N', tools, []);
	expect(offeredNames('N', tools.toReversed(), [])).toEqual(names.toReversed());
	tools.forEach((_, gone) => {
		expect(offeredNames('N', tools.toSpliced(gone, 1), [])).not.toContain(names[gone]);
	});
});

test('any nodes and tools get usable names', () => {
	const piece = fc.constantFrom('a', 'A', 'b', '_', ' ', '.', '-', '1', '天', 'x'.repeat(30));
	const text = fc.string({ unit: piece, maxLength: 5 });
	fc.assert(
		fc.property(fc.uniqueArray(text, { maxLength: 5 }), fc.array(text), (nodes, tools) =>
			expectUsable(acrossNodes(nodes, tools)),
		),
		{ seed: 1, numRuns: 500 },
	);
});

testWithRealTools('real tools get usable names that end in their own', (real) => {
	const tools = real.map(({ name }) => name);
	const names = offeredNames('MCP Toolkit', tools, []);
	expectUsable(names);
	expect(tools.filter((tool, at) => /^[\w-]+$/.test(tool) && !names[at].endsWith(tool))).toEqual(
		[],
	);
});

test('leaves its name to a node that is a single tool', () => {
	const [name] = offeredNames('Files', ['read'], ['Files Read']);
	expect(name).toMatch(/^Files_[a-z]{6}_read$/);
});
