const { headerRows, httpCredential } = require('../../support/credentials');
const { run } = require('../../support/engine');
const { startServer } = require('../../support/servers');
const { chain, mcpClient } = require('../../support/workflows');
const searchTerms = require('../../../nodes/mcp/catalogue/searchTerms');

test.each([
	['plain settings', {}],
	['settings from an expression', headerRows({ 'X-Team': '={{ $json.team }}' })],
])('List Tools fetches and indexes once for many items, with %s', async (_, fields) => {
	const server = await startServer({ transport: 'http' });
	const queried = jest.spyOn(searchTerms, 'queryTerms');
	const queries = Array.from({ length: 20 }, (_, at) => (at % 2 ? 'echo' : 'sleep'));
	const parameters = { operation: 'listTools', query: '={{ $json.query }}' };

	const execution = await run(
		chain(
			mcpClient('List', httpCredential(server.url, fields), { ...parameters, output: 'result' }),
		),
		{ items: queries.map((query) => ({ query, team: 'a' })) },
	);

	expect(execution.json('List').map(({ tools }) => tools[0].name)).toEqual(queries);
	expect(server.requests('tools/list')).toHaveLength(1);
	expect(new Set(queried.mock.calls.map(([, index]) => index)).size).toBe(1);
	queried.mockRestore();
});
