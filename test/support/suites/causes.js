// Each way to fail, with what its message must hold. `SECRET` is in every credential that can hold one.
const { execFileSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const https = require('node:https');
const path = require('node:path');
const { onCleanup, tempFolder } = require('../cleanup');
const {
	commandCredential,
	environmentRows,
	headerRows,
	httpCredential,
	sseCredential,
} = require('../credentials');
const { WIRES, startOddServer, startWebServer } = require('../oddServers');
const { freePort } = require('../processes');

const SECRET = 's3cr3t/v&lue+9f8e7d';
const SECRETS = {
	...environmentRows({ TOKEN: SECRET, REGION: 'eu', RETRY: 'true' }),
	...headerRows({ Authorization: `Bearer ${SECRET}`, 'X-Region': 'eu', 'X-Retry': 'true' }),
};
/** Both ends of the secret, which no escaping changes. */
const TRACE_OF_SECRET = /s3cr3t|9f8e7d/;
const LOGIN = `<!DOCTYPE html><html><head><style>${'p{color:red}'.repeat(99)}</style><title>Sign in</title></head></html>`;

const odd = async (quirks, fields) =>
	(await startOddServer(quirks, { ...SECRETS, ...fields })).credential;

function script(text, mode) {
	const file = path.join(tempFolder(), 'server');
	fs.writeFileSync(file, text, { mode });
	return commandCredential(file);
}

async function startSelfSigned() {
	const [key, cert] = ['key', 'cert'].map((name) => path.join(tempFolder(), name));
	const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost'.split(' ');
	execFileSync('openssl', [...request, '-keyout', key, '-out', cert], { stdio: 'pipe' });
	const server = https.createServer({ key: fs.readFileSync(key), cert: fs.readFileSync(cert) });
	await once(server.listen(0, '127.0.0.1'), 'listening');
	onCleanup(() => server.close().closeAllConnections());
	return `https://127.0.0.1:${server.address().port}/mcp`;
}

const answering = (status, body, headers) => () =>
	startWebServer((request, response) => {
		response.writeHead(status, headers).end(body.replace('$KEY', request.headers.authorization));
	});

const loginOnGet = () =>
	startWebServer(({ method, url }, response) => {
		if (url !== '/login') return response.writeHead(302, { location: '/login' }).end();
		return method === 'GET' ? response.end(LOGIN) : response.writeHead(405).end();
	});

const AT_A_URL = [
	[
		'localhost refuses',
		async () => `http://localhost:${await freePort()}/mcp`,
		[/localhost:\d+ refused/, 'localhost is the container'],
	],
	...[401, 403, 404, 429, 500, 502, 503].map((status) => [
		`HTTP ${status}`,
		answering(status, `{"error": "no entry for $KEY in eu"}${' and so on'.repeat(9999)}`),
		[`HTTP ${status}`, '{"error": "no entry for *** in eu"}'],
	]),
	[
		'HTTP 401 with OAuth metadata',
		answering(401, 'Sign in', {
			'www-authenticate': 'Bearer resource_metadata="http://127.0.0.1/.well-known/x"',
		}),
		['HTTP 401', 'wants OAuth'],
	],
	[
		'a proxy’s error page',
		answering(502, `${LOGIN}<h1>upstream down</h1>${SECRET.replace('&', '&amp;')}`),
		['HTTP 502', 'upstream down ***'],
	],
	[
		'a login page',
		answering(200, LOGIN, { 'content-type': 'text/html' }),
		['web page ("Sign in")', 'not an MCP server'],
	],
	['a login page with status 403', answering(403, LOGIN), ['HTTP 403', 'web page', 'Sign in']],
	['a redirect to a login page', loginOnGet, ['web page ("Sign in")', 'not an MCP server']],
	[
		'an API that is not MCP',
		answering(200, '{"status": "ok"}', { 'content-type': 'application/json' }),
		[/not .*MCP/, 'Check the URL'],
	],
	['a self-signed certificate', startSelfSigned, ['self-signed', 'NODE_EXTRA_CA_CERTS']],
	[
		'https to a plain server',
		async () => (await answering(200, '')()).replace('http', 'https'),
		['http://'],
	],
];

/** Failures before any call: the credential test meets them too. */
const ON_CONNECTING = [
	{
		what: 'the server exits at its start',
		credential: () =>
			odd({ lastWords: { stderr: '\u001b[31mtoken missing\u001b[0m: $TOKEN in eu is true\n' } }),
		holds: ['exited with code 3', 'token missing: *** in eu is true'],
	},
	{
		what: 'the reason is above a long stack trace',
		credential: () =>
			odd({
				lastWords: {
					stderr: `${'noise\n'.repeat(99_999)}token missing\n${'    at f (x.js:1)\n'.repeat(99)}`,
				},
			}),
		holds: ['exited with code 3', 'token missing'],
	},
	{
		what: 'the reason is on stdout, and a warning on stderr',
		credential: () =>
			odd({ lastWords: { stdout: 'token missing: $TOKEN', stderr: 'npm warn old\n' } }),
		holds: ['exited with code 3', 'token missing: ***'],
	},
	{
		what: 'uvx is not installed',
		credential: () =>
			commandCredential('uvx', ['mcp-server-time'], environmentRows({ PATH: tempFolder() })),
		holds: ['"uvx" was not found', 'where n8n runs', 'Docker', 'image'],
	},
	{
		what: 'a script has Windows line endings',
		credential: () => script('#!/bin/sh\r\n', 0o755),
		holds: ['exists', 'line endings'],
	},
	{
		what: 'a script may not be executed',
		credential: () => script('#!/bin/sh\n', 0o644),
		holds: ['permissions'],
	},
	{
		what: 'the system kills the server',
		credential: () => script('#!/bin/sh\nkill -9 $$\n', 0o755),
		holds: ['SIGKILL', 'memory'],
	},
	{
		what: 'the working folder is missing',
		credential: () => odd({}, { cwd: path.join(tempFolder(), 'gone') }),
		holds: [/folder ".*gone" does not exist/],
	},
	{
		what: 'the start outlasts its limit',
		credential: () => odd({ startMs: 50_000 }, { startTimeout: 700 }),
		holds: ['did not answer within 700 ms', 'npx', 'raise Start Timeout'],
	},
	...AT_A_URL.flatMap(([what, url, holds]) =>
		Object.entries({ HTTP: httpCredential, SSE: sseCredential }).map(([type, credentialFor]) => ({
			what: `${what} (${type})`,
			credential: async () => credentialFor(await url(), SECRETS),
			holds,
		})),
	),
];

const SEE_SCHEMA = 'List Tools shows what each parameter';
const WRONG_COUNT = 'The parameter "count" must be a number.';
const MAY_HAVE_RUN = ['may have run', 'not sent again'];
const rejection = (code, message) => ({ error: { code, message } });
const failure = (text) => ({ result: { isError: true, content: [{ type: 'text', text }] } });

/** [what, tool, arguments, what the message holds, how often the tool runs] */
const ON_ANY_WIRE = [
	['an unknown tool name', 'ecko', {}, ['no tool named "ecko"', 'nearest names are: echo'], 0],
	[
		'arguments rejected by the protocol',
		'reply',
		rejection(-32602, 'too high'),
		['too high', SEE_SCHEMA],
	],
	[
		'arguments rejected as an internal error',
		'reply',
		{ ...rejection(-32603, 'Expected number'), count: 'five' },
		['Expected number', WRONG_COUNT, SEE_SCHEMA],
	],
	[
		'arguments rejected in a result',
		'reply',
		failure("MCP error -32602: 'count' is out of range"),
		['out of range', SEE_SCHEMA],
	],
	['a secret in a failed result', 'leak', { as: 'failure' }, ['denied for *** in eu, retry true']],
	['a secret in a protocol error', 'leak', { as: 'error' }, ['denied for *** in eu, retry true']],
	[
		'the connection drops before the reply',
		'drop',
		{},
		[/exited with code 1|was lost/, ...MAY_HAVE_RUN],
	],
	[
		'the connection drops in mid-reply',
		'drop',
		{ midway: true },
		[/exited with code 1|was lost/, ...MAY_HAVE_RUN],
	],
];

const refusing = (status, body) => ({ http: { status, body } });
const ON_ONE_WIRE = {
	stdio: [
		[
			'the server exits in mid-call',
			'crash',
			{},
			['exited with code 7', 'token missing, got ***', ...MAY_HAVE_RUN],
		],
	],
	'HTTP with JSON replies': [
		[
			'a gateway gives up on the call',
			'echo',
			refusing(504, 'upstream slow'),
			['HTTP 504', 'upstream slow', ...MAY_HAVE_RUN],
			0,
		],
		[
			'arguments rejected with HTTP 422',
			'echo',
			refusing(422, 'too high'),
			['HTTP 422', 'too high', SEE_SCHEMA],
			0,
		],
	],
};

const ON_CALLING = Object.entries(WIRES).flatMap(([wire, quirks]) =>
	[...ON_ANY_WIRE, ...(ON_ONE_WIRE[wire] ?? [])].map(([what, tool, args, holds, runs = 1]) => ({
		...{ what, wire, tool, args, holds, runs },
		server: () => startOddServer(quirks, SECRETS),
	})),
);

/** A person is pointed to the schema, and a model is given it. */
function forModel(holds) {
	return holds.map((part) => (part === SEE_SCHEMA ? 'match this schema: {' : part));
}

function expectCause(message, holds) {
	for (const part of holds) expect(message).toMatch(part);
	expect(message).not.toMatch(TRACE_OF_SECRET);
	expect(message.length).toBeLessThan(5000);
}

module.exports = {
	forModel,
	ON_CALLING,
	ON_CONNECTING,
	SECRET,
	SECRETS,
	TRACE_OF_SECRET,
	expectCause,
};
