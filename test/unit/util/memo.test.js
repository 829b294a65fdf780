const { searchTools } = require('../../../nodes/mcp/catalogue/search/searchTools');
const { indexTools } = require('../../../nodes/mcp/catalogue/search/toolIndex');
const { Memo } = require('../../../nodes/util/memo');
const { sampleTools } = require('../mcp/catalogue/sampleTools');

test('a list that is fetched again shares its index, unless a word of it has changed', () => {
	const again = structuredClone(sampleTools);
	const changed = structuredClone(sampleTools);
	changed[0].inputSchema.properties.source.description = 'Where the zebra is';

	expect(indexTools(again)).toBe(indexTools(sampleTools));
	expect(searchTools(again, 'move file')[0]).toBe(again[0]);
	expect(searchTools(changed, 'zebra')).toEqual([changed[0]]);
	expect(searchTools(again, 'zebra')).toEqual([]);
});

test('only the latest results are kept, and none of a large input', () => {
	const compute = jest.fn((text) => text.length);
	const memo = new Memo(2, compute);
	const large = 'x'.repeat(1_000_001);

	for (const text of ['a', 'bb', 'a', 'ccc', 'a', 'bb', large, large]) memo.get(text);

	expect(compute.mock.results.map(({ value }) => value)).toEqual([
		1, 2, 3, 2, 1_000_001, 1_000_001,
	]);
});
