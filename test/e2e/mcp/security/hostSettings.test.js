// One n8n with everything that an admin can switch on.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const https = require('node:https');
const path = require('node:path');
const { tempFolder } = require('../../../support/cleanup');
const {
	environmentRows,
	headerRows,
	httpCredential,
	sseCredential,
	withFields,
} = require('../../../support/credentials');
const { call, startModel } = require('../../../support/model');
const { START_TIMEOUT, startN8n } = require('../../../support/n8n');
const { startPlainServer } = require('../../../support/plainServer');
const { waitFor } = require('../../../support/processes');
const { startProxy } = require('../../../support/proxy');
const { startServer } = require('../../../support/servers');
const { agent, chain, mcpClient, mcpToolkit } = require('../../../support/workflows');
const { ask, offerThroughTrigger } = require('../../McpToolkit/trigger');

let n8n, program, secure, proxy;

function selfSigned() {
	const [key, cert] = ['key', 'cert'].map((name) => path.join(tempFolder(), name));
	const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost'.split(' ');
	execFileSync('openssl', [...request, '-keyout', key, '-out', cert], { stdio: 'pipe' });
	return { file: cert, key: fs.readFileSync(key), cert: fs.readFileSync(cert) };
}

beforeAll(async () => {
	const { file, ...certificate } = selfSigned();
	secure = await startPlainServer({ server: https.createServer(certificate) });
	proxy = await startProxy(secure.port);
	program = await startServer();
	n8n = await startN8n({
		env: {
			// Loopback addresses are blocked by default, so only the name leads to the test's servers.
			N8N_SSRF_PROTECTION_ENABLED: 'true',
			N8N_SSRF_ALLOWED_HOSTNAMES: 'localhost',
			N8N_NODES_MCP_ALLOWED_COMMANDS: JSON.stringify([[program.command, ...program.args]]),
			N8N_NODES_MCP_AUDIT: 'arguments',
			NODE_EXTRA_CA_CERTS: file,
			HTTPS_PROXY: proxy.origin,
			https_proxy: proxy.origin,
			NO_PROXY: '',
			no_proxy: '',
		},
	});
}, START_TIMEOUT);

async function listTools(credential, more) {
	const { error } = await n8n.run(
		chain(mcpClient('MCP', credential, { operation: 'listTools', output: 'result', ...more })),
	);
	return error?.message ?? 'listed';
}

async function expectToWork(credential) {
	expect(await listTools(credential)).toBe('listed');
	expect(await n8n.testCredential(credential)).toMatchObject({ status: 'OK' });
}

async function expectRefusal(credential, words) {
	expect(await listTools(credential)).toMatch(words);
	expect(await n8n.testCredential(credential)).toEqual({
		status: 'Error',
		message: expect.stringMatching(words),
	});
}

describe("n8n's SSRF protection", () => {
	const BLOCKED = /SSRF protection does not allow requests to 127\.0\.0\.1/;

	test.each([
		['HTTP', httpCredential],
		['SSE', sseCredential],
	])('keeps an %s credential and its test from a blocked address', async (_, credentialFor) => {
		const server = await startPlainServer();

		await expectRefusal(credentialFor(server.url), BLOCKED);

		expect(server.requests).toEqual([]);
	});

	test('lets an allowed name through, but not a URI Override from there', async () => {
		const [own, other] = [await startPlainServer(), await startPlainServer()];
		const credential = httpCredential(`http://localhost:${own.port}/mcp`);

		await expectToWork(credential);

		expect(await listTools(credential, { uriOverride: other.url })).toMatch(BLOCKED);
		expect(other.requests).toEqual([]);
	});

	test('holds where a proxy would make the connection', async () => {
		await expectRefusal(httpCredential(`https://127.0.0.1:${secure.port}/mcp`), BLOCKED);

		expect(proxy.requests.map(({ url }) => url)).not.toContain(`127.0.0.1:${secure.port}`);
	});
});

test('HTTPS_PROXY tunnels the node and the credential test, and sees no header', async () => {
	const target = `localhost:${secure.port}`;
	const credential = httpCredential(`https://${target}/mcp`, headerRows({ 'X-Key': 'own-secret' }));
	const tunnels = () => proxy.requests.filter(({ url }) => url === target).length;

	expect(await listTools(credential)).toBe('listed');
	const afterRun = tunnels();
	expect(await n8n.testCredential(credential)).toMatchObject({ status: 'OK' });

	expect(afterRun).toBeGreaterThan(0);
	expect(tunnels()).toBeGreaterThan(afterRun);
	expect(JSON.stringify(proxy.requests)).not.toContain('own-secret');
});

test("the admin's switch starts the listed line alone, and only as listed", async () => {
	const { credential, args } = program;
	const longer = withFields(credential, { args: JSON.stringify([...args, '--name=other']) });

	await expectRefusal(longer, /does not allow the command line/);
	await expectRefusal(withFields(credential, environmentRows({ PATH: '/tmp' })), /sets PATH/);
	expect(program.pids()).toEqual([]);

	await expectToWork(credential);
});

describe('the audit', () => {
	const CALLS = [
		['Kit_add', { a: 1, b: 2 }],
		['Kit_add', { a: 101, b: 2 }],
	];
	const byAgent = (version) => async (tools) => {
		const model = await startModel(CALLS.map((one) => call(...one)));
		const { data } = model.credential;
		data.url = data.url.replace('127.0.0.1', 'localhost');
		await n8n.run(chain(agent('Agent', { version, model, tools })));
	};
	async function byTrigger(tools) {
		const client = await (await offerThroughTrigger(n8n, tools))();
		for (const one of CALLS) await ask(client, ...one);
	}

	test.each([
		['Agent 2', byAgent(2.2)],
		['Agent 3', byAgent(3.1)],
		['the MCP Server Trigger', byTrigger],
	])('has a line for a call and for a refusal under %s', async (_, makeCalls) => {
		const argumentLimits = { values: [{ name: 'a', rule: 'atMost', value: '100' }] };
		const credential = withFields(program.credential, { argumentLimits });
		const fixedArguments = { values: [{ name: 'b', value: '7' }] };
		const { id } = await n8n.createCredential(credential);
		const lines = () =>
			[...fs.readFileSync(n8n.logFile, 'utf8').matchAll(/mcp-call (\{.*\})/g)]
				.map(([, json]) => JSON.parse(json))
				.filter(({ credentialId }) => credentialId === id);

		await makeCalls([mcpToolkit('Kit', credential, { exposure: 'all', fixedArguments })]);

		await waitFor('the lines', () => lines().length >= 2);
		expect(lines()).toMatchObject([
			{ node: 'Kit', tool: 'add', outcome: 'ok', arguments: { a: 1, b: 7 } },
			{ node: 'Kit', tool: 'add', outcome: 'refused', arguments: { a: 101, b: 7 } },
		]);
	});
});
