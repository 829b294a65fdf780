const { nearestNames } = require('../../../../nodes/mcp/catalogue/tool');

const names = [
	'write_file',
	'read_file',
	'echo',
	'add',
	'get-sum',
	'company-knowledge-base__search',
	'查询天气',
];

test.each([
	['raed_file', 'read_file'],
	['readFile', 'read_file'],
	['file_read', 'read_file'],
	['MCP_Toolkit_read_file', 'read_file'],
	['ECHO', 'echo'],
	['ehco', 'echo'],
	['ad', 'add'],
	['sum', 'get-sum'],
	['search', 'company-knowledge-base__search'],
	['天气', '查询天气'],
])('%s suggests %s first', (name, nearest) => {
	expect(nearestNames(name, names)[0]).toBe(nearest);
});

test.each(['', '__', 'zzzzzz', 'q'.repeat(1e6)])(
	'suggests nothing for an unlike name (%#)',
	(name) => {
		expect(nearestNames(name, names)).toEqual([]);
	},
);

test('suggests five different names at most', () => {
	const many = Array.from({ length: 40 }, (_, at) => `tool_${at >> 1}`);
	expect(nearestNames('tool', many)).toEqual(['tool_0', 'tool_1', 'tool_2', 'tool_3', 'tool_4']);
});
