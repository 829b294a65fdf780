const { Memo } = require('../../../nodes/util');

test('only the latest results are kept, and none of a large input', () => {
	const compute = jest.fn((text) => text.length);
	const memo = new Memo(2, compute);
	const large = 'x'.repeat(1_000_001);

	for (const text of ['a', 'bb', 'a', 'ccc', 'a', 'bb', large, large]) memo.get(text);

	expect(compute.mock.results.map(({ value }) => value)).toEqual([
		1, 2, 3, 2, 1_000_001, 1_000_001,
	]);
});
