const { ensureChromium } = require('../../../scripts/lib/chromium');
const { run } = require('../../support/engine');
const real = require('../../support/realServers');
const { chain, executeTool, mcpClient } = require('../../support/workflows');

ensureChromium();

/** Lists the tools and makes the calls, all with one start of the server. */
async function use({ credential }, ...calls) {
	const steps = calls.map(([tool, args], index) =>
		executeTool(`Call ${index}`, credential, tool, args),
	);
	const execution = await run(chain(mcpClient('List', credential, { output: 'result' }), ...steps));
	return {
		names: execution.json('List')[0].tools.map(({ name }) => name),
		results: steps.map(({ name }) => execution.json(name)[0].result),
	};
}

test('the Python server gives a list, a picture and a file', async () => {
	const { results } = await use(
		await real.startPython(),
		['search_flats', { city: 'Porto' }],
		['flat_photo', { flat_id: 3 }],
		['stamp_document', { content_base64: btoa('Lease'), name: 'März.txt' }],
	);

	const [list, photo, file] = results;
	expect(list.structuredContent).toEqual({
		result: [{ id: 3, city: 'Porto', name: 'Studio in Ribeira', price: 65.5 }],
	});
	expect(photo.content).toMatchObject([{ type: 'image', mimeType: 'image/png' }]);
	expect(file.content[0].resource).toMatchObject({
		uri: 'file:///stamped%20M%C3%A4rz.txt',
		blob: btoa('Lease\nSTAMPED'),
	});
});

test('DBHub runs a custom tool on seeded and added rows', async () => {
	const server = real.dbhubServer();
	server.sql("INSERT INTO orders VALUES (4, 'C2', 'Rug', 80)");

	const { names, results } = await use(server, ['orders_of', { customer: 'C2' }]);

	expect(names).toEqual(['execute_sql', 'orders_of']);
	const [{ rows }] = JSON.parse(results[0].content[0].text).data.statements;
	expect(rows.map(({ item }) => item)).toEqual(['Chair', 'Rug']);
});

test("Playwright's server opens a browser", async () => {
	const { results } = await use(real.playwrightServer(), [
		'browser_evaluate',
		{ function: '() => location.href + 6 * 7' },
	]);

	expect(results[0].content[0].text).toContain('about:blank42');
}, 120_000);

test('the ECharts server draws', async () => {
	const data = [{ category: 'Lisbon', value: 2 }];

	const { results } = await use(real.echartsServer(), ['generate_bar_chart', { data }]);

	expect(results[0].content).toMatchObject([{ type: 'image', mimeType: 'image/png' }]);
});

test('the Excel server writes and reads cells', async () => {
	const server = real.excelServer();
	const sheet = { fileAbsolutePath: server.file, sheetName: 'Flats' };

	const { results } = await use(
		server,
		['excel_write_to_sheet', { ...sheet, newSheet: true, range: 'A1:B1', values: [['Porto', 65]] }],
		['excel_read_sheet', sheet],
	);

	expect(results[1].content[0].text).toContain('<td>Porto</td><td>65</td>');
});

test('the Microsoft 365 server lists its whole catalogue', async () => {
	const { names } = await use(real.ms365Server());

	expect(names).toHaveLength(344);
	expect(names).toContain('create-todo-task');
}, 120_000);
