const { createApi } = require('../../scripts/lib/n8n-api');
const { importExamples, runListThenCall } = require('../../scripts/lib/examples');
const { sharedN8n } = require('../support/n8n');
const { describeLifetime } = require('../support/suites/lifetime');
const { describeOperations } = require('../support/suites/operations');

const n8n = sharedN8n();

describeOperations(n8n);
describeLifetime(n8n);

test('the examples import, and list-then-call finds flats for six on the sample server', async () => {
	const api = createApi(n8n);

	const { tools, result } = await runListThenCall(api, await importExamples(api));

	expect(tools).toEqual(['list_cities', 'search_flats', 'book_flat']);
	expect(result.flats.map(({ sleeps }) => sleeps)).toEqual([6, 8]);
});
