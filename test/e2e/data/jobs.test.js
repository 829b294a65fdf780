// Everyday jobs, each with one node and no expression.
const { sharedN8n } = require('../../support/n8n');
const { dbhubServer, startPython } = require('../../support/realServers');
const { text } = require('../../support/scriptedServer');
const { filesSuite } = require('../../support/suites/files');
const {
	AUTO_MAP,
	PAGED_ROWS,
	PAGE_PARAMETERS,
	callStep,
	fivePages,
	startRateLimited,
	startWorkTool,
} = require('../../support/workTool');
const { chain } = require('../../support/workflows');

const n8n = sharedN8n();
const ITEMS = Array.from({ length: 500 }, (_, n) => ({ n }));

test("dbhub's rows become items, each paired with the item that was mapped", async () => {
	const options = { splitField: 'data.statements.rows' };
	const step = callStep(dbhubServer().credential, 'orders_of', { ...AUTO_MAP, options });
	const items = [{ customer: 'C2', note: 'x' }, { customer: 'C9' }, { customer: 'C1' }];

	const execution = await n8n.run(chain(step), { items });

	expect(execution.items('Call')).toEqual([
		{ json: { id: 3, customer: 'C2', item: 'Chair', total: 45 }, pairedItem: { item: 0 } },
		{ json: { id: 1, customer: 'C1', item: 'Lamp', total: 30 }, pairedItem: { item: 2 } },
		{ json: { id: 2, customer: 'C1', item: 'Desk', total: 120.5 }, pairedItem: { item: 2 } },
	]);
});

test("the Python server's list gives one item a row, and an empty one none", async () => {
	const step = callStep((await startPython()).credential, 'search_flats', AUTO_MAP);

	const execution = await n8n.run(chain(step), { items: [{ city: 'Oslo' }, { city: 'Lisbon' }] });

	expect(execution.json('Call').map(({ id }) => id)).toEqual([1, 2]);
});

test.each(['cursor', 'page', 'offset'])('five pages by %s give all their rows', async (paging) => {
	const server = await startWorkTool(fivePages, { properties: PAGE_PARAMETERS });

	const execution = await n8n.run(
		chain(server.step({ paging, options: { splitField: 'data.rows' } })),
	);

	expect(execution.json('Call')).toEqual(PAGED_ROWS);
});

describe('files on disk', () => filesSuite(() => n8n, 'filesystem-v2'));

test.each([1, 16])('500 items pass a rate limit once each, %i at once', async (concurrency) => {
	const server = await startRateLimited(300);
	const step = server.step({ ...AUTO_MAP, options: { concurrency } });

	const execution = await n8n.run(chain(step), { items: ITEMS });

	expect(execution.json('Call')).toEqual(ITEMS);
	expect(server.ran.toSorted((a, b) => a - b)).toEqual(ITEMS.map(({ n }) => n));
	expect(server.refused.length).toBeGreaterThan(0);
	expect(server.refused.length).toBeLessThanOrEqual(concurrency);
	expect(n8n.log()).toContain(`"executionId":"${execution.id}","node":"Call","text":"Waiting 1 s`);
});

test('a batch that stops says which items ran, and Retry On Fail repeats none of them', async () => {
	const answer = ({ n }) => ({ ...text({ n }), isError: n === 300 });
	const server = await startWorkTool(answer, { properties: { n: { type: 'integer' } } });
	const settings = { retryOnFail: true, maxTries: 2, waitBetweenTries: 1 };
	const step = server.step({ ...AUTO_MAP, options: { concurrency: 16 } }, settings);

	const { error } = await n8n.run(chain(step), { items: ITEMS });

	const ran = server.sent.filter(({ n }) => n !== 300).length;
	expect(error.message).toContain(`Ran: 0-299, 301-${ran}. Failed: 300. Did not run: ${ran + 1}-`);
	expect(server.sent).toHaveLength(ran + 2);
});
