const { httpCredential } = require('../../support/credentials');
const { run } = require('../../support/engine');
const { startServer } = require('../../support/servers');
const { chain, mcpClient } = require('../../support/workflows');
const toolIndex = require('../../../nodes/mcp/catalogue/search/toolIndex');

test.each([
	['plain settings', {}],
	['settings from an expression', { headers: '=X-Team: {{ $json.team }}' }],
])('List Tools fetches and indexes once for many items, with %s', async (_, fields) => {
	const server = await startServer({ transport: 'http' });
	const indexing = jest.spyOn(toolIndex, 'indexTools');
	const queries = Array.from({ length: 20 }, (_, at) => (at % 2 ? 'echo' : 'sleep'));
	const parameters = { operation: 'listTools', query: '={{ $json.query }}' };

	const execution = await run(
		chain(mcpClient('List', httpCredential(server.url, fields), parameters)),
		{ items: queries.map((query) => ({ query, team: 'a' })) },
	);

	expect(execution.json('List').map(({ tools }) => tools[0].name)).toEqual(queries);
	expect(server.requests('tools/list')).toHaveLength(1);
	expect(indexing).toHaveBeenCalledTimes(1);
	indexing.mockRestore();
});
