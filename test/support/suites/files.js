// Files through a real n8n, which must hold in each way that it stores them.
const { randomBytes, randomUUID } = require('node:crypto');
const fs = require('node:fs');
const { waitFor } = require('../processes');
const { echartsServer, excelServer, startPython } = require('../realServers');
const { text } = require('../scriptedServer');
const { callStep, startWorkTool } = require('../workTool');
const { chain, node } = require('../workflows');

const PNG_START = Buffer.from('89504e470d0a1a0a', 'hex');
const BAR_CHART = { data: [{ category: 'Lamps', value: 3 }] };

/** Posts the file as the form field `file` to a webhook before the step, and gives the execution. */
async function upload(n8n, step, file) {
	const path = randomUUID();
	const parameters = { path, httpMethod: 'POST' };
	const settings = { typeVersion: 2, webhookId: path };
	const webhook = node('Webhook', 'n8n-nodes-base.webhook', parameters, settings);
	const workflowId = await n8n.publish(chain(webhook, step));
	const body = new FormData();
	body.set('file', file);
	const post = () => fetch(`${n8n.url}/webhook/${path}`, { method: 'POST', body });
	await waitFor('the webhook to exist', async () => (await post()).status !== 404);
	const route = `executions?filter=${JSON.stringify({ workflowId })}`;
	const { id } = await waitFor('the run', async () => (await n8n.rest('GET', route)).results[0]);
	return n8n.waitForExecution(id);
}

/** The bytes that the editor's Download button gives. */
async function download(n8n, { id, data, fileName, mimeType }) {
	if (!id) return Buffer.from(data, 'base64');
	const query = new URLSearchParams({ id, action: 'download', fileName, mimeType });
	const headers = { cookie: n8n.cookie };
	const response = await fetch(`${n8n.url}/rest/binary-data?${query}`, { headers });
	return Buffer.from(await response.arrayBuffer());
}

const sending = (...values) => ({
	files: { values: values.map((entry) => ({ binaryProperty: 'file', ...entry })) },
});

/** @param {string | undefined} store how the id of a file begins; none where it stays in memory */
function filesSuite(getN8n, store) {
	test("a webhook's upload reaches the Python server, and its file comes back by name", async () => {
		const n8n = getN8n();
		const { credential } = await startPython();
		const bytes = randomBytes(200_000);
		const step = callStep(credential, 'stamp_document', {
			toolParameters: '{"name": "Q1 März.txt"}',
			...sending({ name: 'content_base64' }),
		});

		const [{ json, binary }] = (await upload(n8n, step, new File([bytes], 'a.bin'))).items('Call');

		expect(binary.data.id?.split(':')[0]).toBe(store);
		expect(binary.data.fileName).toBe('stamped Q1 März.txt');
		const stamped = Buffer.concat([bytes, Buffer.from('\nSTAMPED')]);
		expect((await download(n8n, binary.data)).equals(stamped)).toBe(true);
		expect(json).toEqual({});
	});

	test('the Excel server reads an uploaded workbook by its path', async () => {
		const { credential, file } = excelServer();
		const parameters = sending({ name: 'fileAbsolutePath', as: 'path' });
		const step = callStep(credential, 'excel_describe_sheets', parameters);

		const execution = await upload(getN8n(), step, new File([fs.readFileSync(file)], 'Q1.xlsx'));

		expect(execution.json('Call')).toMatchObject([{ sheets: [{ name: 'Sheet1' }] }]);
	});

	test('an upload goes as text and as a data URI', async () => {
		const server = await startWorkTool(() => text('ok'));
		const words = 'Grüße, '.repeat(20_000);
		const step = server.step(
			sending({ name: 'plain', as: 'text' }, { name: 'uri', as: 'dataUri' }),
		);

		await upload(getN8n(), step, new File([words], 'a.txt', { type: 'text/plain' }));

		const uri = `data:text/plain;base64,${Buffer.from(words).toString('base64')}`;
		expect(server.sent).toEqual([{ plain: words, uri }]);
	});

	test('an echarts picture can be downloaded', async () => {
		const n8n = getN8n();
		const { credential } = echartsServer();
		const step = callStep(credential, 'generate_bar_chart', { toolParameters: BAR_CHART });

		const [{ json, binary }] = (await n8n.run(chain(step))).items('Call');

		expect(binary.data).toMatchObject({ fileName: 'image.png', mimeType: 'image/png' });
		expect((await download(n8n, binary.data)).subarray(0, 8)).toEqual(PNG_START);
		expect(json).toEqual({});
	});
}

module.exports = { download, filesSuite };
