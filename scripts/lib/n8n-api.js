// The REST API that n8n's editor uses.
const { randomBytes } = require('node:crypto');
const flatted = require('flatted');
const { waitFor } = require('./wait');

const UNFINISHED = ['new', 'running'];

/**
 * @param {string} url
 * @param {{ method: string, body?: unknown, cookie?: string }} request
 */
async function send(url, { method, body, cookie = '' }) {
	const response = await fetch(url, {
		method,
		// A busy n8n may close a kept connection just as the next request goes out on it.
		headers: { 'content-type': 'application/json', cookie, connection: 'close' },
		body: JSON.stringify(body),
	});
	const text = await response.text();
	if (!response.ok) throw new Error(`${method} ${url} gave ${response.status}: ${text}`);
	return { headers: response.headers, data: JSON.parse(text).data };
}

/** @param {string} url */
async function setUpOwner(url) {
	// n8n wants a capital and a digit.
	const owner = { email: 'owner@example.com', password: `Mcp1-${randomBytes(6).toString('hex')}` };
	const { headers } = await send(`${url}/rest/owner/setup`, {
		method: 'POST',
		body: { ...owner, firstName: 'Local', lastName: 'Owner' },
	});
	const pairs = headers.getSetCookie().map((cookie) => cookie.split(';')[0]);
	return { owner, cookie: pairs.join('; ') };
}

/** @param {{ url: string, cookie: string }} n8n */
function createApi({ url, cookie }) {
	/**
	 * Gives the reply's `data`, and throws on an error status.
	 * @param {string} method
	 * @param {string} route under /rest/
	 * @param {unknown} [body]
	 */
	async function rest(method, route, body) {
		return (await send(`${url}/rest/${route}`, { method, body, cookie })).data;
	}

	/**
	 * @param {{ name: string, type: string, data: object }} credential
	 * @returns {Promise<{ id: string, name: string }>} what a node holds to use it
	 */
	async function createCredential({ name, type, data }) {
		const { id } = await rest('POST', 'credentials', { name, type, data });
		return { id, name };
	}

	/**
	 * @param {{ name: string, nodes: object[], connections: object, settings?: object }} workflow
	 * @returns {Promise<{ id: string, versionId: string }>}
	 */
	function createWorkflow({ name, nodes, connections, settings }) {
		const body = { name, nodes, connections, settings: { executionOrder: 'v1', ...settings } };
		// n8n 1.x has no default for `active`. Without `pinData`, a second Execute step fails in n8n.
		return rest('POST', 'workflows', { ...body, active: false, pinData: {} });
	}

	/**
	 * Waits until an execution has ended or is waiting, and gives its status and result data.
	 * @param {string} id
	 * @param {number} [timeoutMs]
	 */
	async function waitForExecution(id, timeoutMs = 120_000) {
		const ask = async () => {
			const execution = await rest('GET', `executions/${id}`);
			if (!execution || UNFINISHED.includes(execution.status)) return undefined;
			const { resultData } = flatted.parse(execution.data);
			// n8n 1.x saves the status first, and the data a moment later.
			if (execution.status === 'success' && !resultData.lastNodeExecuted) return undefined;
			return { id, status: execution.status, resultData };
		};
		return waitFor(`execution ${id} to end`, ask, timeoutMs);
	}

	return { rest, createCredential, createWorkflow, waitForExecution };
}

module.exports = { createApi, setUpOwner };
