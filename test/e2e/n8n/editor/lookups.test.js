// The requests with which the editor fills its lists and forms, sent to the real n8n.
const { CONNECTION_TYPES, configCredential, withFields } = require('../../../support/credentials');
const { sharedN8n } = require('../../../support/n8n');
const { waitUntilGone } = require('../../../support/processes');
const { startServer } = require('../../../support/servers');
const { PACKAGE } = require('../../../support/workflows');

const n8n = sharedN8n();
const tools = require.resolve('../../../servers/formTools');
let server;

beforeAll(async () => {
	server = await startServer({ transport: 'http', tools, pageSize: 4 });
});

async function ask(route, methodName, credential, parameters, rest) {
	return n8n.rest('POST', `dynamic-node-parameters/${route}`, {
		nodeTypeAndVersion: { name: `${PACKAGE}.mcpClient`, version: 1 },
		path: 'parameters',
		methodName,
		currentNodeParameters: { connectionType: CONNECTION_TYPES[credential.type], ...parameters },
		credentials: { [credential.type]: await n8n.createCredential(credential) },
		...rest,
	});
}

async function list(method, credential, parameters, filter) {
	const reply = await ask('resource-locator-results', method, credential, parameters, { filter });
	return reply.results.map(({ value }) => value);
}

const form = (credential, parameters) =>
	ask('resource-mapper-fields', 'getToolFields', credential, parameters);

test('tools are found by meaning and by part of a name, but not one named like an expression', async () => {
	const all = await list('findTools', server.credential);

	expect(all).toEqual(expect.arrayContaining(['echo', 'add', 'book_room', 'compare']));
	expect(all).not.toContain('={{ 6 * 7 }}');
	expect(await list('findTools', server.credential, {}, 'booking meetings')).toEqual(['book_room']);
	expect(await list('findTools', server.credential, {}, 'hoam')).toEqual(['whoami']);
});

test('a withheld tool is in no list and has no form', async () => {
	const credential = withFields(server.credential, {
		allowedTools: 'add, book_*',
		blockedTools: 'book_room',
	});

	expect(await list('findTools', credential)).toEqual(['add']);
	expect(await form(credential, { toolName: 'book_room' })).toEqual({
		fields: [],
		emptyFieldsNotice: expect.stringContaining('There is no tool named &#34;book_room&#34;'),
	});
});

test('a list goes where the overrides say', async () => {
	const other = await startServer({ transport: 'http' });
	const overrides = { uriOverride: other.url, headersOverride: 'X-Org: 7' };

	expect(await list('findTools', server.credential, overrides)).not.toContain('book_room');
	expect(other.requests('tools/list')[0].headers).toMatchObject({ 'x-org': '7' });
});

test('with several servers, resources and prompts come from the chosen one', async () => {
	const other = await startServer();
	const credential = configCredential({
		mcpServers: { web: { url: server.url }, local: { command: other.command, args: other.args } },
	});

	const servers = await ask('options', 'getServers', credential);
	expect(servers.map(({ value }) => value)).toEqual(['', 'web', 'local']);
	expect(await list('findResources', credential, { server: 'web' }, 'first note')).toEqual([
		'fixture://notes/first',
	]);
	expect(other.pids()).toEqual([]);
	expect(await list('findPrompts', credential, { server: 'local' }, 'someone')).toEqual(['greet']);
	await expect(list('findPrompts', credential)).rejects.toThrow('Set Server to one of: web, local');

	const { fields } = await form(credential, { toolName: 'local__add' });
	expect(fields.map(({ id }) => id)).toEqual(['a', 'b']);
	await waitUntilGone(other.pids());
});

test('while a server is down, a new form says why and a filled form is left alone', async () => {
	const down = await startServer({ transport: 'http' });
	const { fields } = await form(down.credential, { toolName: 'add' });
	await down.stop();

	const { emptyFieldsNotice } = await form(down.credential, { toolName: 'add' });
	expect(emptyFieldsNotice).toContain(`127.0.0.1:${down.port}`);
	await expect(
		form(down.credential, { toolName: 'add', toolForm: { schema: fields, value: { a: 1 } } }),
	).rejects.toThrow(`127.0.0.1:${down.port}`);
});
