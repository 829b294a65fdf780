const LOOPBACK = ['127.0.0.1', 'localhost'];

function oauthCredential(serverUrl, fields = {}) {
	return { type: 'mcpToolkitOAuth2Api', data: { serverUrl, ...fields } };
}

/**
 * Presses Connect, and plays the browser of a user who agrees: it only follows redirects.
 * Gives the URL to which n8n sent that browser.
 */
async function pressConnect(n8n, credential) {
	const { id } = await n8n.createCredential(credential);
	const first = new URL(await n8n.rest('GET', `oauth2-credential/auth?id=${id}`));
	for (let url = first; ;) {
		if (!LOOPBACK.includes(url.hostname)) throw new Error(`${url.host} is not on loopback`);
		const headers = url.origin === n8n.url ? { cookie: n8n.cookie } : {};
		const reply = await fetch(url, { headers, redirect: 'manual' });
		const page = await reply.text();
		if (reply.headers.has('location')) url = new URL(reply.headers.get('location'), url);
		else if (url.origin === n8n.url && /connection successful/i.test(page)) return first;
		else throw new Error(`Connecting ended at ${url.pathname} with ${reply.status}: ${page}`);
	}
}

module.exports = { oauthCredential, pressConnect };
