const { ProcessCap } = require('../../../../nodes/mcp/pool/processCap');

afterEach(() => jest.restoreAllMocks());

test.each([
	[256, 1],
	[512, 1],
	[1024, 3],
	[2048, 8],
])('a container of %i MB runs %i programs beside n8n', (megabytes, programs) => {
	jest.spyOn(process, 'constrainedMemory').mockReturnValue(megabytes * 2 ** 20);

	expect(new ProcessCap().readLimit()).toBe(programs);
});
