const { credentialDialog } = require('../../../support/credentialDialog');
const {
	commandCredential,
	configCredential,
	httpCredential,
} = require('../../../support/credentials');
const { EDITOR_TIMEOUT, openEditor, screenshotAfterEach } = require('../../../support/editor');
const { sharedN8n } = require('../../../support/n8n');
const { startOddServer, startWebServer } = require('../../../support/oddServers');
const { chain, executeTool, node, PACKAGE } = require('../../../support/workflows');

jest.setTimeout(EDITOR_TIMEOUT);

const n8n = sharedN8n();
let editor;
let dialog;

beforeAll(async () => {
	editor = await openEditor(n8n);
	dialog = credentialDialog(editor, n8n);
	const { id } = await n8n.createWorkflow(chain(node('Client', `${PACKAGE}.mcpClient`)));
	await editor.visit(`workflow/${id}`);
	await editor.openNode('Client');
}, EDITOR_TIMEOUT);
screenshotAfterEach(() => editor);

test.each([
	['HTTP Streamable', 'httpStreamUrl', 'URL', 'headerCount'],
	['Server-Sent Events', 'sseUrl', 'URL', 'headerCount'],
	['Pasted Configuration', 'config', 'Configuration', 'variableValue1'],
	['OAuth2', 'serverUrl', 'Server URL', 'serverUrl'],
	['Command Line', 'command', 'Command', 'environmentValue1'],
])(
	'the %s dialog requires one empty field, and fits a screen',
	async (type, field, label, last) => {
		await editor.chooseConnection(type);
		await editor.newCredential();

		expect(await editor.input(field).inputValue()).toBe('');
		expect((await dialog.box.innerText()).match(/^.*\*$/gm)).toEqual([`${label} *`]);
		expect(await dialog.box.innerText()).not.toMatch(
			/WARNING|workflow runs|as Text|stdio|handshake/,
		);
		expect(await dialog.box.innerText()).not.toMatch(/Allowed Tools|Timeout|Access\n/);
		if (last.includes('Value')) await dialog.fill({ [last.replace('Value', 'Name')]: 'API_KEY' });
		await dialog.expectFieldInSight(last);
		const docs = dialog.box.getByRole('link', { name: /docs/ });
		expect(await docs.getAttribute('href')).toBe(`https://www.npmjs.com/package/${PACKAGE}`);
		await editor.screenshot(`credential-${field}`);
		await dialog.box.getByRole('button', { name: /close/i }).first().click();
		if (type === 'OAuth2') {
			const question = editor.page.getByRole('dialog', { name: 'Close without connecting?' });
			await question.getByText('Close', { exact: true }).click();
		}
		await dialog.box.waitFor({ state: 'hidden' });
	},
);

test('a slip in Command or Arguments is told first, with the field to change', async () => {
	await dialog.open(commandCredential('node'));

	for (const [command, args, expected] of [
		['no-such-mcp-server', '--flag', /^The command "no-such-mcp-server" was not found.*of Command/],
		['@acme/notes', '', /^The command .* change Command to npx/],
		['node', '', /^"node" was not told which server to run. Fill in Arguments/],
		['node', '/srv/sever.js', /^The file "\/srv\/sever.js" was not found.*in Arguments/],
		['claude mcp add notes -- npx notes', '', /^Command holds .*Pasted Configuration/],
	]) {
		await dialog.fill({ command, args });
		expect(await dialog.saveAndTest()).toMatch(expected);
		if (args === '--flag') await editor.screenshot('credential-failure');
	}
});

test('a line or a table for a coding assistant is read, and a failed server is told first', async () => {
	const server = await startOddServer({ transport: 'http' });
	const guarded = await startWebServer((_request, response) => response.writeHead(401).end());
	const sent = () => server.events('request').at(-1).headers.k;
	await dialog.open(configCredential('{}'));

	await dialog.fill({
		config: `claude mcp add --transport http notes ${server.url} --header "K: v"`,
	});
	expect([await dialog.saveAndTest(), sent()]).toEqual(['OK', 'v']);

	const table = `[mcp_servers.notes]\nurl = "${server.url}"\nhttp_headers = { K = "w" }\n`;
	await dialog.fill({ config: table });
	expect([await dialog.saveAndTest(), sent()]).toEqual(['OK', 'w']);

	await dialog.fill({
		config: `${table}[mcp_servers.crm]\nurl = "${guarded}"\nhttp_headers = { Authorization = "t-1" }`,
	});
	expect(await dialog.saveAndTest()).toMatch(
		/^"crm" failed: .*no "Bearer" before it.*write "Bearer".*ready to use: "notes"\.$/s,
	);
	await editor.screenshot('credential-one-of-two');
});

test("$('Webhook') in a credential is explained, and a tool can still be chosen", async () => {
	const server = await startOddServer({ transport: 'http' });
	const expression = (key) => `={{ $('Webhook').item.json.${key} }}`;
	const byToken = httpCredential(server.url, { bearerToken: expression('token') });
	const byUrl = httpCredential(expression('url'));
	const tool = { __rl: true, mode: 'list', value: '' };
	const { id } = await n8n.createWorkflow(
		chain(executeTool('Token', byToken, tool), {
			...executeTool('Address', byUrl, tool),
			position: [300, 0],
		}),
	);

	await dialog.open(byToken);
	await dialog.expectInSight(/^Bearer Token gets its value only while a workflow runs/);
	expect((await n8n.testCredential(byToken)).message).toMatch(/Bearer Token .*run the workflow/);
	await editor.screenshot('credential-expression');

	await editor.visit(`workflow/${id}`);
	await editor.openNode('Token');
	await editor.byId('rlc-input', editor.parameter('toolName')).click();
	await editor.byId('rlc-item').getByText(/^echo/).first().click();
	await editor.savedNodes(({ Token }) => Token.parameters.toolName.value === 'echo');
	await editor.closeNode();

	await editor.openNode('Address');
	await editor.byId('rlc-input', editor.parameter('toolName')).click();
	await editor.page.getByText(/URL works only while a workflow runs.*By Name/).waitFor();
	await editor.screenshot('credential-expression-list');
});
