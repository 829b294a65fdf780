const { randomUUID } = require('node:crypto');
const fs = require('node:fs');
const { COMPILE_CACHE } = require('../../scripts/lib/cache');
const { createApi } = require('../../scripts/lib/n8n-api');
const { copyEmptyDatabase } = require('../../scripts/lib/n8n-database');
const { launchN8n } = require('../../scripts/lib/n8n-process');
const { buildTarball, installCommunityPackage } = require('../../scripts/lib/package');
const { waitFor } = require('../../scripts/lib/wait');
const { onCleanup, tempFolder } = require('./cleanup');
const { describeExecution } = require('./execution');
const { node, startingWith, withSavedCredentials } = require('./workflows');

/** A time-out for a hook or test that calls startN8n. */
const START_TIMEOUT = 300_000;

/** The n8n that all end-to-end files of this run share. */
function sharedN8n() {
	const n8n = JSON.parse(process.env.E2E_N8N);
	return { ...n8n, ...drive(n8n), log: () => fs.readFileSync(n8n.logFile, 'utf8') };
}

/**
 * An n8n of the caller's own, stopped when the test file has ended.
 * @param {object} [options]
 * @param {object} [options.env]
 * @param {string} [options.version]
 * @param {string[]} [options.nodeFlags]
 * @param {string[]} [options.packages] more community packages: tarballs, or `name@version`
 * @param {string} [options.userFolder] one in which this package is already installed
 */
async function startN8n({ packages = [], userFolder, env = {}, nodeFlags = [], ...options } = {}) {
	if (!userFolder) {
		userFolder = tempFolder();
		const tarball = process.env.E2E_TARBALL ?? (await buildTarball(tempFolder()));
		await installCommunityPackage(tarball, userFolder);
	}
	for (const source of packages) await installCommunityPackage(source, userFolder);

	const hasOwnDatabase = options.version || env.DB_TYPE || env.N8N_ENCRYPTION_KEY;
	const forQuickStart = {
		NODE_COMPILE_CACHE: COMPILE_CACHE,
		...(!hasOwnDatabase && (await copyEmptyDatabase(userFolder))),
	};
	const n8n = await launchN8n({
		userFolder,
		env: { N8N_NODES_MCP_UV_SOURCE: 'none', ...forQuickStart, ...env },
		nodeFlags: ['-r', require.resolve('./no-internet'), ...nodeFlags],
		...options,
	});
	onCleanup(n8n.stop);
	async function startWorker(workerOptions) {
		const worker = await n8n.startWorker(workerOptions);
		onCleanup(worker.stop);
		return worker;
	}
	async function startAgain() {
		const main = await n8n.startMain();
		onCleanup(main.stop);
		return main;
	}
	return { ...n8n, ...drive(n8n), userFolder, startAgain, startWorker };
}

function drive({ url, cookie }) {
	const api = createApi({ url, cookie });
	const saved = new WeakMap();

	/** Saves a `{ type, data }` once, and gives its `{ id, name }`. */
	function createCredential(credential) {
		if (!saved.has(credential)) {
			saved.set(credential, api.createCredential({ name: `Test ${randomUUID()}`, ...credential }));
		}
		return saved.get(credential);
	}

	/** Saves other values for some fields of a credential. */
	async function editCredential(credential, fields) {
		const { id, name } = await createCredential(credential);
		const data = { ...credential.data, ...fields };
		await api.rest('PATCH', `credentials/${id}`, { name, type: credential.type, data });
	}

	async function deleteCredential(credential) {
		await api.rest('DELETE', `credentials/${(await createCredential(credential)).id}`);
	}

	/** Presses the credential's Test button, and gives `{ status, message }`. */
	async function testCredential(credential) {
		const credentials = { ...credential, ...(await createCredential(credential)) };
		return api.rest('POST', 'credentials/test', { credentials });
	}

	/** Saves the workflow as it is, and gives `{ id, versionId }`. */
	async function createWorkflow(workflow) {
		const resolved = await withSavedCredentials(workflow, createCredential);
		return api.createWorkflow({ name: `Test ${randomUUID()}`, ...resolved });
	}

	/** Saves and activates a workflow that has a trigger of its own. */
	async function publish(workflow) {
		const { id, versionId } = await createWorkflow(workflow);
		await api.rest('POST', `workflows/${id}/activate`, { versionId });
		return id;
	}

	const waitForExecution = async (id, timeoutMs) =>
		describeExecution(await api.waitForExecution(id, timeoutMs));

	/** Puts the workflow behind a webhook, and gives the function that posts items to it. */
	async function serve(workflow, responding) {
		const path = randomUUID();
		await publish(startingWith(webhookLeadIn(path, responding), workflow));
		return async (items = [{}]) => {
			const response = await waitFor('the webhook to exist', async () => {
				const reply = await fetch(`${url}/webhook/${path}`, {
					method: 'POST',
					headers: { 'content-type': 'application/json' },
					body: JSON.stringify({ items }),
				});
				return reply.status === 404 ? undefined : reply;
			});
			if (response.ok) return response.json();
			throw new Error(`The webhook gave ${response.status}: ${await response.text()}`);
		};
	}

	/** For many executions of one workflow: `start(items)` and `run(items)`. */
	async function activate(workflow) {
		const post = await serve(workflow, 'at once');
		async function start(items) {
			const { id } = await post(items);
			return {
				id,
				finished: (timeoutMs) => waitForExecution(id, timeoutMs),
				stop: () => api.rest('POST', `executions/${id}/stop`),
			};
		}
		return { start, run: async (items) => (await start(items)).finished() };
	}

	return {
		rest: api.rest,
		createCredential,
		editCredential,
		deleteCredential,
		testCredential,
		createWorkflow,
		publish,
		waitForExecution,
		activate,
		/** For timing: a function from items to the last node's JSON, with no polling. */
		asFunction: (workflow) => serve(workflow, 'at the end'),
		start: async (workflow, { items } = {}) => (await activate(workflow)).start(items),
		run: async (workflow, { items } = {}) => (await activate(workflow)).run(items),
	};
}

function webhookLeadIn(path, responding) {
	const webhook = (parameters) =>
		node(
			'Webhook',
			'n8n-nodes-base.webhook',
			{ path, httpMethod: 'POST', ...parameters },
			{ typeVersion: 2, webhookId: path },
		);
	const input = node('Input', 'n8n-nodes-base.splitOut', { fieldToSplitOut: 'body.items' });
	if (responding === 'at the end') {
		return [webhook({ responseMode: 'lastNode', responseData: 'allEntries' }), input];
	}
	const respond = node('Respond', 'n8n-nodes-base.respondToWebhook', {
		respondWith: 'json',
		responseBody: '={{ { id: $execution.id } }}',
	});
	return [webhook({ responseMode: 'responseNode' }), respond, input];
}

module.exports = { START_TIMEOUT, sharedN8n, startN8n };
