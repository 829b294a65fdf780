// What a real filter does only with the help of DNS. test/e2e/mcp/security has n8n's own.
const { ConnectionScope } = require('../../../../nodes/mcp/pool/connectionScope');
const { listTools } = require('../../../../nodes/mcp/catalogue/catalogue');
const { clientSettings } = require('../../../../nodes/n8n/credentials/clientSettings');
const { CONNECTION_TYPES } = require('../../../../nodes/n8n/credentials/connectionTypes');
const { startPlainServer } = require('../../../support/plainServer');
const { hostVariables } = require('./steps');

const setHostVariables = hostVariables();

async function failureWith(egressFilter) {
	const server = await startPlainServer();
	const client = clientSettings({
		type: CONNECTION_TYPES.find(({ value }) => value === 'http'),
		id: 'test',
		data: { httpStreamUrl: `http://localhost:${server.port}/mcp` },
		egressFilter,
	});
	const run = new ConnectionScope();
	const failure = await listTools(run, client).catch((error) => error);
	await run.end();
	expect(server.requests).toEqual([]);
	return failure.message;
}

test('a name that passes the check and then resolves to a blocked address is not reached', async () => {
	const message = await failureWith({
		validateUrl: async () => ({ ok: true }),
		createSecureLookup: () => (_name, _options, done) => done(new Error('blocked address')),
	});

	expect(message).toContain('SSRF protection does not allow requests to localhost');
});

test('a name that the filter cannot look up is reported as not found', async () => {
	const notFound = Object.assign(new Error('getaddrinfo'), { code: 'ENOTFOUND' });

	const message = await failureWith({
		validateUrl: () => Promise.reject(notFound),
		createSecureLookup: () => (_name, _options, done) => done(notFound),
	});

	expect(message).toContain('"localhost" was not found');
});

test('with protection on and no filter to be had, nothing is sent', async () => {
	setHostVariables({ N8N_SSRF_PROTECTION_ENABLED: 'true' });

	expect(await failureWith(undefined)).toContain('no request was sent');
});
