// A URL with http:// that redirects to https://. A proxy stands for the two default ports.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const https = require('node:https');
const net = require('node:net');
const path = require('node:path');
const { pipeline } = require('node:stream');
const tls = require('node:tls');
const { onCleanup, tempFolder } = require('../../../support/cleanup');
const { httpCredential } = require('../../../support/credentials');
const { testCredential } = require('../../../support/engine');
const { listen, startPlainServer } = require('../../../support/plainServer');
const { call, hostVariables } = require('./steps');

const setHostVariables = hostVariables();
const certificate = {};

beforeAll(() => {
	const [key, cert] = ['key', 'cert'].map((name) => path.join(tempFolder(), name));
	const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost'.split(' ');
	execFileSync('openssl', [...request, '-keyout', key, '-out', cert], { stdio: 'pipe' });
	Object.assign(certificate, { key: fs.readFileSync(key), cert: fs.readFileSync(cert) });
	// This process cannot be given NODE_EXTRA_CA_CERTS any more.
	const { connect } = tls;
	jest.spyOn(tls, 'connect').mockImplementation((to) => connect({ ...to, ca: certificate.cert }));
});
afterAll(() => jest.restoreAllMocks());

test.each([301, 302, 308])('after HTTP %i, nothing more goes out in clear text', async (status) => {
	const secure = await startPlainServer({ server: https.createServer(certificate) });
	const clear = await listen(({ url }, response) =>
		response.writeHead(status, { location: url.replace('http:', 'https:') }).end(),
	);
	clear.server.on('connect', (_, socket) => {
		onCleanup(() => socket.destroy());
		socket.write('HTTP/1.1 200 OK\r\n\r\n');
		pipeline(socket, net.connect(secure.port, '127.0.0.1'), socket, () => {});
	});
	setHostVariables({
		http_proxy: clear.origin,
		https_proxy: clear.origin,
		no_proxy: '',
		NO_PROXY: '',
	});
	const credential = httpCredential('http://localhost/mcp?api_key=s3cret-value');

	expect(await call(credential, 'read')).toHaveProperty('result');

	expect(secure.calls()).toEqual(['read']);
	expect(clear.requests).toHaveLength(1);

	const { status: outcome, message } = await testCredential(credential);

	expect([outcome, clear.requests.length]).toEqual(['Error', 2]);
	expect(message).toContain('begin with https://localhost/mcp');
	expect(message).not.toContain('s3cret-value');
	expect((await testCredential(httpCredential('https://localhost/mcp'))).status).toBe('OK');
});
