const { LIMITS } = require('../../../../nodes/util/limits');
const { WIRES, startOddServer } = require('../../../support/oddServers');
const { call, toolNames } = require('./support');

// test/e2e/mcp/failures/limits.test.js has the sizes, under a small heap.
describe.each(Object.entries(WIRES))('nesting over %s', (_, wire) => {
	const deep = async (args) => call((await startOddServer(wire)).credential, 'deep', args);

	test('passes up to the limit', async () => {
		const { result } = await deep({ levels: LIMITS.nesting - 1 });
		expect(JSON.stringify(result.structuredContent).split('{')).toHaveLength(LIMITS.nesting);
	});

	test.each([LIMITS.nesting, 200_000])('is refused at %i levels', async (levels) => {
		expect((await deep({ levels })).error).toContain(`limit of ${LIMITS.nesting} levels`);
	});

	test("does not hide an error's message", async () => {
		expect((await deep({ levels: 200_000, inError: true })).error).toContain('-32000: too deep');
	});

	test("in one tool's schema costs no other tool", async () => {
		let inputSchema = {};
		for (let level = 0; level < 500; level++) inputSchema = { properties: { a: inputSchema } };
		const pages = [{ tools: [{ name: 'deep', inputSchema }, { name: 'flat' }] }];
		expect(await toolNames((await startOddServer({ ...wire, pages })).credential)).toEqual([
			'deep',
			'flat',
		]);
	});
});
