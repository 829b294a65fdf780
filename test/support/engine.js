// Runs workflows on n8n's real execution engine, in this process, with the nodes' TypeScript source.
const { randomUUID } = require('node:crypto');
const { tempFolder } = require('./cleanup');

// n8n-core reads these as it loads.
process.env.N8N_USER_FOLDER = tempFolder();
process.env.N8N_ENCRYPTION_KEY = randomUUID();
process.env.N8N_LOG_LEVEL ??= 'silent';

const { CredentialTestContext, ExecutionLifecycleHooks, WorkflowExecute } = require('n8n-core');
const { NodeHelpers, Workflow } = require('n8n-workflow');
const { describeExecution } = require('./execution');
const { PACKAGE, node, startingWith, withSavedCredentials } = require('./workflows');

/** A benchmark names a built package, as it runs without jest. */
const SOURCE = process.env.ENGINE_BUILD ?? '../..';

const capitalised = (name) => name[0].toUpperCase() + name.slice(1);

function loadNode(type) {
	const name = capitalised(type.replace(`${PACKAGE}.`, ''));
	return new (require(`${SOURCE}/nodes/${name}/${name}.node`)[name])();
}

/** The credential's data with the defaults of its fields, as n8n hands it to a node. */
function decrypt({ type, data }) {
	const name = capitalised(type);
	const { properties } = new (require(`${SOURCE}/credentials/${name}.credentials`)[name])();
	return { ...data, ...NodeHelpers.getNodeParameters(properties, data, true, false, null, null) };
}

const ids = new WeakMap();
const credentialsById = new Map();

function save(credential) {
	if (!ids.has(credential)) ids.set(credential, credential.id ?? randomUUID());
	credentialsById.set(ids.get(credential), credential);
	return { id: ids.get(credential), name: credential.name ?? 'Test credential' };
}

/** As in n8n, expressions in a credential are resolved for the item at hand unless `raw` is set. */
async function getDecrypted(_, { id }, _type, mode, executeData, raw, at) {
	const credential = credentialsById.get(id);
	if (raw) return credential.data;
	const data = decrypt(credential);
	if (!at) return data;
	const item = [
		at.runExecutionData,
		at.runIndex,
		at.itemIndex,
		at.node.name,
		at.connectionInputData,
	];
	return at.workflow.expression.getParameterValue(
		data,
		...item,
		mode,
		{},
		executeData,
		false,
		data,
	);
}

function inputNodeType(items) {
	return {
		description: { name: 'input', version: 1, inputs: [], outputs: ['main'], properties: [] },
		execute: async () => [items],
	};
}

/**
 * Starts an execution, and gives `{ id, finished(), stop() }`.
 * @param {object} workflow from workflows.js
 * @param {object} [options]
 * @param {object[]} [options.items] the JSON of each input item
 * @param {object[]} [options.binary] the binary data of each input item
 * @param {string} [options.mode] 'manual' for a run from the editor
 * @param {object} [options.nodeTypes] more node types, by type name
 * @param {object} [options.additionalData] more of what n8n gives the engine
 */
async function start(workflow, options = {}) {
	const { items = [{}], binary = [], mode = 'trigger', nodeTypes, additionalData } = options;
	const id = randomUUID();
	const input = items.map((json, i) => (binary[i] ? { json, binary: binary[i] } : { json }));
	const types = { input: inputNodeType(input), ...nodeTypes };
	const definition = await withSavedCredentials(
		startingWith([node('Input', 'input')], workflow),
		save,
	);
	const instance = new Workflow({
		id: 'test-workflow',
		active: false,
		settings: { executionOrder: 'v1' },
		...definition,
		nodeTypes: { getByNameAndVersion: (type) => (types[type] ??= loadNode(type)) },
	});

	const engine = new WorkflowExecute(
		{
			executionId: id,
			hooks: new ExecutionLifecycleHooks(mode, id, definition),
			credentialsHelper: {
				getDecrypted,
				getParentTypes: () => [],
				isCredentialUsableByNode: () => true,
			},
			currentNodeExecutionIndex: 0,
			webhookWaitingBaseUrl: 'http://127.0.0.1/webhook-waiting',
			formWaitingBaseUrl: 'http://127.0.0.1/form-waiting',
			variables: {},
			...additionalData,
		},
		mode,
	);
	const running = engine.run({ workflow: instance, startNode: instance.getNode('Input') });
	return {
		id,
		stop: async () => running.cancel(),
		async finished() {
			const { status, data } = await running;
			return describeExecution({ id, status, resultData: data.resultData });
		},
	};
}

/** Runs a workflow to its end. */
async function run(workflow, options) {
	return (await start(workflow, options)).finished();
}

/** Runs what the credential's Test button runs, and gives `{ status, message }`. */
async function testCredential(credential) {
	const { description, methods } = loadNode('mcpClient');
	const { testedBy } = description.credentials.find(({ name }) => name === credential.type);
	const decrypted = { ...save(credential), type: credential.type, data: decrypt(credential) };
	return methods.credentialTest[testedBy].call(new CredentialTestContext(), decrypted);
}

module.exports = { getDecrypted, loadNode, run, save, start, testCredential };
