test('loading the toolkit node loads neither the MCP SDK nor undici', () => {
	const loaded = [];
	for (const name of ['@modelcontextprotocol/client', 'undici']) {
		jest.doMock(name, () => (loaded.push(name), jest.requireActual(name)));
	}

	require('../../nodes/McpToolkit/McpToolkit.node');
	expect(loaded).toEqual([]);

	require('../../nodes/mcp/session/connect');
	expect(loaded).toContain('@modelcontextprotocol/client');
});
