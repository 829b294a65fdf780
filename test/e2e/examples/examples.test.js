// Each example, used in a browser as the note on its canvas says.
const fs = require('node:fs');
const path = require('node:path');
const { connectWithToken } = require('../McpToolkit/trigger');
const { allPayments } = require('../../../examples/sample-data');
const { tryExamples } = require('../../../scripts/lib/examples');
const { createApi } = require('../../../scripts/lib/n8n-api');
const { ROOT } = require('../../../scripts/lib/run');
const { EDITOR_TIMEOUT, screenshotAfterEach } = require('../../support/editor');
const { sharedN8n } = require('../../support/n8n');
const { waitFor } = require('../../support/processes');
const { startVisitor } = require('./visitor');

jest.setTimeout(EDITOR_TIMEOUT);

const n8n = sharedN8n();
const tested = [];
let visitor;

beforeAll(async () => {
	visitor = await startVisitor(n8n);
});
screenshotAfterEach(() => visitor?.editor);

function example(name, what, use) {
	tested.push(`${name}.json`);
	test(`${name} ${what}`, async () => {
		await visitor.open(`${name}.json`);
		await use();
	});
}

test('every example has a test here', () => {
	expect(tested.toSorted()).toEqual(fs.readdirSync(path.join(ROOT, 'examples/workflows')).sort());
});

test('npm start prints a result and the answer of an agent', async () => {
	expect(await tryExamples(createApi(n8n), visitor.ids)).toMatch(
		/search_flats.*Teak house.*I am a stand-in.*Attic in Alfama/s,
	);
});

example('list-then-call', 'finds flats for six, once', async () => {
	const execution = await visitor.execute();

	expect(execution.json('List Tools').map(({ name }) => name)).toContain('search_flats');
	expect(execution.json('Execute Tool')).toMatchObject([{ flats: [{ sleeps: 6 }, { sleeps: 8 }] }]);
});

example('rows-into-a-sheet', 'gives a workbook to download', async () => {
	const execution = await visitor.execute();
	const file = await visitor.download('Make Spreadsheet');

	expect(execution.json('Search Flats').map(({ id }) => id)).toEqual([1, 2, 3]);
	expect(file.name).toBe('flats.xlsx');
	expect(fs.readFileSync(file.path, 'latin1')).toContain('xl/worksheets/sheet1.xml');
});

example('a-file-in-and-out', "makes a page from another tool's file", async () => {
	await visitor.execute();
	const file = await visitor.download('Send a File');

	expect(file.name).toBe('table.html');
	expect(fs.readFileSync(file.path, 'utf8')).toContain('<td>Lisbon<td>Attic in Alfama');
});

example('start-on-new-items', 'shows a real entry', async () => {
	const execution = await visitor.execute();

	expect(execution.json('Do Something')).toMatchObject([{ id: expect.stringMatching(/^E\d+$/) }]);
});

example('ask-a-person', "shows the server's question, and sends the answers", async () => {
	const { page } = visitor.editor;
	const [form] = await Promise.all([page.waitForEvent('popup'), visitor.pressExecute()]);
	const submit = () => form.getByRole('button', { name: 'Submit' }).click();

	await form.getByLabel('Booking').selectOption('B1');
	await submit();
	await form.getByText('Booking B1 has been paid. How should the money go back?').waitFor();
	await form.getByLabel('Refund').selectOption('Voucher');
	await form.getByLabel('Reason').fill('Flu');
	await submit();

	expect(await form.getByText('is cancelled').innerText()).toBe(
		'Booking B1 is cancelled. Refund: Voucher. Reason: Flu.',
	);
	await form.close();
});

example('offer-a-server-over-http', 'serves only those who have the token', async () => {
	const route = `workflows/${visitor.ids['offer-a-server-over-http.json']}`;
	const { nodes, versionId } = await n8n.rest('GET', route);
	const credential = { ...nodes[0].credentials.httpBearerAuth, type: 'httpBearerAuth' };
	await n8n.rest('PATCH', `credentials/${credential.id}`, {
		...credential,
		data: { token: 'own' },
	});
	await n8n.rest('POST', `${route}/activate`, { versionId });
	const url = new URL(`${n8n.url}/mcp/local-server`);
	const status = async () => (await fetch(url, { method: 'POST' })).status;
	await waitFor('the trigger to answer', async () => (await status()) !== 404);

	const client = await connectWithToken(url, 'own');
	const { content } = await client.callTool({ name: 'MCP_Toolkit_list_cities', arguments: {} });

	expect(content[0].text).toContain('Lisbon');
	expect(await status()).toBe(403);
});

for (const name of ['agent-with-toolkit', 'agent-with-two-tools']) {
	example(name, 'answers in the chat, and says that it is a stand-in', async () => {
		expect(await visitor.say('Find me a flat in Lisbon')).toMatch(/stand-in.*Attic in Alfama/s);
	});
}

example('ask-about-a-large-table', 'sums all payments', async () => {
	const inLisbon = allPayments().filter(({ city }) => city === 'Lisbon');
	const revenue = inLisbon.reduce((sum, { amount }) => sum + amount, 0);

	expect(await visitor.say('What is the revenue by city?')).toContain(`"Lisbon":${revenue}}`);
});

example('agent-for-one-customer', "shows nobody else's bookings", async () => {
	const answer = await visitor.say('Show the bookings of C2');

	expect(answer).toMatch(/B1.*Ana.*B2/s);
	expect(answer).not.toContain('Boris');
});

example('a-browser-for-each-chat', 'keeps a page for its own chat alone', async () => {
	expect(await visitor.say('Open https://example.com')).toContain('has opened');
	expect(await visitor.say('What do you see?')).toContain('shows https://example.com');
	await visitor.newChat();
	expect(await visitor.say('What do you see?')).toContain('shows an empty page');
});

example('approval-before-writing', 'asks in the chat about each write, and no read', async () => {
	expect(await visitor.say('Find me a flat in Lisbon')).toContain('Attic in Alfama');

	expect(await visitor.say('Book flats 1, 2 and 3')).toMatch(/Write_book_flat.*"flatId": 1/s);
	expect(await visitor.press('Approve')).toContain('"flatId": 2');
	expect(await visitor.press('Decline')).toContain('"flatId": 3');
	const answer = await visitor.press('Approve');

	expect(answer.match(/(?<="booked":\{"flatId":)\d/g)).toEqual(['1', '3']);
	expect((await visitor.lastExecution()).json('Write')).toHaveLength(2);
});
