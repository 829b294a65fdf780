// An MCP server behind an authorization server that insists on PKCE and on the resource, and
// takes each refresh token only once.
const { createHash, randomUUID } = require('node:crypto');
const { setTimeout: sleep } = require('node:timers/promises');
const { listen, sendJson, startPlainServer, tool } = require('../../../support/plainServer');

const CLIENT = { clientId: 'by-hand', clientSecret: 'secret-of-the-client' };
/** Long enough for other calls to meet the old token while it is being replaced. */
const REFRESH_MS = 300;

const challengeOf = (verifier) => createHash('sha256').update(verifier).digest('base64url');

async function startAuthorizationServer(state) {
	const codes = new Map();
	const refreshTokens = new Map();

	function issue(response, scope) {
		const tokens = {
			access_token: `access-${randomUUID()}`,
			refresh_token: `refresh-${randomUUID()}`,
		};
		state.scopesByToken.set(tokens.access_token, scope.split(' '));
		refreshTokens.set(tokens.refresh_token, scope);
		sendJson(response, 200, { ...tokens, token_type: 'Bearer', expires_in: state.lifetime });
	}

	async function scopeFor(form, headers) {
		const knowsSecret =
			headers.authorization === `Basic ${btoa(`${CLIENT.clientId}:${CLIENT.clientSecret}`)}`;
		if (form.resource !== state.resource) return undefined;
		if (form.grant_type === 'client_credentials') return knowsSecret ? form.scope : undefined;
		if (form.grant_type === 'refresh_token') {
			const scope = refreshTokens.get(form.refresh_token);
			refreshTokens.delete(form.refresh_token);
			return sleep(REFRESH_MS, scope);
		}
		const asked = codes.get(form.code);
		const isClient = asked.client_id === CLIENT.clientId ? knowsSecret : true;
		const isProven = !state.pkce || asked.code_challenge === challengeOf(form.code_verifier ?? '');
		return isClient && isProven && asked.resource === state.resource ? asked.scope : undefined;
	}

	const { origin, requests } = await listen(async ({ url, headers, body }, response) => {
		const { pathname, searchParams } = new URL(url, origin);
		if (pathname === '/.well-known/oauth-authorization-server') {
			return sendJson(response, 200, {
				issuer: state.issuer ?? origin,
				authorization_endpoint: `${origin}/authorize`,
				token_endpoint: `${origin}/token`,
				registration_endpoint: `${origin}/register`,
				response_types_supported: ['code'],
				grant_types_supported: ['authorization_code', 'refresh_token'],
				token_endpoint_auth_methods_supported: [state.pkce ? 'none' : 'client_secret_basic'],
				code_challenge_methods_supported: state.pkce ? ['S256'] : undefined,
			});
		}
		if (pathname === '/register') {
			const secret = state.pkce ? undefined : 'registered-secret';
			return sendJson(response, 201, { client_id: 'registered', client_secret: secret });
		}
		if (pathname === '/authorize') {
			const [code, asked] = [randomUUID(), Object.fromEntries(searchParams)];
			codes.set(code, asked);
			const query = new URLSearchParams({ code, state: asked.state });
			if (state.iss) query.set('iss', state.iss(origin));
			return response.writeHead(302, { location: `${asked.redirect_uri}?${query}` }).end();
		}
		if (pathname !== '/token') return response.writeHead(404).end();
		if (state.outage) return state.outage(response);
		const scope = await scopeFor(Object.fromEntries(new URLSearchParams(body)), headers);
		if (scope === undefined) return sendJson(response, 400, { error: 'invalid_grant' });
		return issue(response, scope);
	});

	return {
		origin,
		requests,
		endpoints: { authUrl: `${origin}/authorize`, accessTokenUrl: `${origin}/token` },
		registrations: () => requests.filter(({ url }) => url === '/register').length,
		refreshes: () => requests.filter(({ body }) => body.includes('=refresh_token')).length,
		revoke: () => refreshTokens.clear(),
	};
}

/**
 * Its tool `write` needs the scope "write". These can also be set later: `lifetime` of the next
 * tokens, in seconds; `pkce`; the `issuer` that is announced; `iss(origin)`, which comes back with
 * the code; `outage(response)`, which answers for the token endpoint.
 */
async function startProtectedServer({ announced = ['read', 'write'], ...habits } = {}) {
	const state = { scopesByToken: new Map(), lifetime: 3600, pkce: true, ...habits };
	const authority = await startAuthorizationServer(state);

	function guard({ url, headers, body }, response) {
		if (url.startsWith('/.well-known/oauth-protected-resource')) {
			return sendJson(response, 200, {
				resource: state.resource,
				authorization_servers: [authority.origin],
				scopes_supported: announced,
			});
		}
		const refuse = (status, challenge) =>
			sendJson(response, status, { got: headers.authorization }, { 'www-authenticate': challenge });
		const scopes = state.scopesByToken.get(headers.authorization?.replace('Bearer ', ''));
		if (!scopes) return refuse(401, 'Bearer error="invalid_token"');
		if (body.includes('"name":"write"') && !scopes.includes('write')) {
			return refuse(403, 'Bearer error="insufficient_scope", scope="write"');
		}
	}

	const tools = ['read', 'write', 'wait'].map((name) => tool(name));
	const onCall = (name) => name === 'wait' && state.onWait();
	const server = await startPlainServer({ tools, intercept: guard, onCall });
	state.resource = server.url;
	return Object.assign(state, { server, authority, expire: () => state.scopesByToken.clear() });
}

module.exports = { CLIENT, startProtectedServer };
