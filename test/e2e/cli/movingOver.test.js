// The real n8n-nodes-mcp beside this package: save, run, export, rewrite, import, run again.
const { randomUUID } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { ensureN8n } = require('../../../scripts/lib/cache');
const { run } = require('../../../scripts/lib/run');
const { tempFolder } = require('../../support/cleanup');
const { call, startModel } = require('../../support/model');
const { startN8n } = require('../../support/n8n');
const { waitFor } = require('../../support/processes');
const { startServer } = require('../../support/servers');
const { PACKAGE, agent, chain, node } = require('../../support/workflows');

const OLD = 'n8n-nodes-mcp.mcpClient';
const MOVE_TIMEOUT = 900_000;
const OFFLINE = {
	NODE_ENV: 'production',
	N8N_DIAGNOSTICS_ENABLED: 'false',
	N8N_LICENSE_AUTO_RENEW_ENABLED: 'false',
	N8N_VERIFIED_PACKAGES_ENABLED: 'false',
	N8N_DISABLED_MODULES: 'mcp-registry,instance-ai,insights,chat-hub',
};
const ITEMS = [{ n: 1 }, { n: 2 }, { n: 3 }];
const OPERATIONS = {
	executeTool: {
		toolName: 'echo',
		toolParameters: '={{ { first: $input.first().json.n, count: $input.all().length } }}',
	},
	listTools: {},
	listResources: {},
	listResourceTemplates: {},
	readResource: { resourceUri: 'fixture://greeting' },
	listPrompts: {},
	getPrompt: { promptName: 'summarise' },
};
const CONNECTIONS = ['cmd', 'http', 'sse'];

let n8n;
let before;
let after;
let movedTypes;
let credentialTypes;

async function oldCredentials() {
	const [local, http, sse] = await Promise.all(
		['stdio', 'http', 'sse'].map((transport) => startServer({ transport })),
	);
	// Each of these is read differently here than by the old package, unless it is rewritten.
	const args = `${local.args.join(' ')} --name=it's"odd`;
	const environments = 'LIST=a,OTHER=b';
	const headers = 'X-List=a,X-Other=b';
	return {
		cmd: { type: 'mcpClientApi', data: { command: local.command, args, environments } },
		http: { type: 'mcpClientHttpApi', data: { httpStreamUrl: http.url, headers } },
		sse: {
			type: 'mcpClientSseApi',
			data: { sseUrl: sse.url, headers, messagesPostEndpoint: `${sse.url}/never-used` },
		},
	};
}

async function oldWorkflow() {
	const credentials = await oldCredentials();
	const oldNode = (name, connectionType, parameters, type = OLD) => {
		const credential = credentials[connectionType];
		const settings = { credentials: { [credential.type]: credential } };
		return node(name, type, { connectionType, ...parameters }, settings);
	};
	const steps = CONNECTIONS.flatMap((type) => [
		...Object.entries(OPERATIONS).map(([operation, parameters]) =>
			oldNode(`${type} ${operation}`, type, { operation, ...parameters }),
		),
		oldNode(`${type} whoami`, type, { operation: 'executeTool', toolName: 'whoami' }),
	]);

	const model = await startModel([
		call('Add', { Tool_Parameters: { a: 2, b: 3 } }),
		({ results }) => results[0],
	]);
	const toolParameters = "={{ $fromAI('Tool_Parameters', ``, 'json') }}";
	const parameters = { operation: 'executeTool', toolName: 'add', toolParameters };
	const tools = [oldNode('Add', 'http', parameters, `${OLD}Tool`)];
	return chain(...steps, agent('Agent', { model, tools }));
}

async function moveEverything(env) {
	const { node: node24, bin } = await ensureN8n();
	const cwd = tempFolder();
	// n8n's commands end with 0 even when they fail.
	const n8nCommand = async (...args) =>
		expect(await run(node24, [bin, ...args], { cwd, env })).toContain('Successfully');
	const script = path.join(n8n.userFolder, '.n8n/nodes/node_modules', PACKAGE, 'dist/cli/moveOver');
	const moveOver = (input) => run(process.execPath, [script, input], { cwd });

	await n8nCommand('export:credentials', '--all', '--decrypted', '--output=credentials.json');
	await n8nCommand('export:workflow', '--all', '--separate', '--output=workflows');
	await moveOver('credentials.json');
	await moveOver('workflows');
	await n8nCommand('import:credentials', '--input=credentials.moved.json');
	await n8nCommand('import:workflow', '--separate', '--input=workflows.moved');
	return path.basename(fs.readdirSync(path.join(cwd, 'workflows.moved'))[0], '.json');
}

beforeAll(async () => {
	const env = { ...OFFLINE, N8N_ENCRYPTION_KEY: randomUUID() };
	n8n = await startN8n({ env, packages: ['n8n-nodes-mcp@0.1.37'] });
	const webhook = await n8n.activate(await oldWorkflow());
	before = await webhook.run(ITEMS);

	const id = await moveEverything({ ...env, N8N_USER_FOLDER: n8n.userFolder });
	const { versionId } = await n8n.rest('GET', `workflows/${id}`);
	await n8n.rest('POST', `workflows/${id}/activate`, { versionId });
	// Publishing takes effect in the background, and until then the old version answers.
	const runMoved = async () => {
		after = await webhook.run(ITEMS);
		const { workflowData } = await n8n.rest('GET', `executions/${after.id}`);
		movedTypes = new Set(workflowData.nodes.map(({ type }) => type));
		return !movedTypes.has(OLD);
	};
	await waitFor('the moved workflow to be the published one', runMoved, 120_000);
	credentialTypes = (await n8n.rest('GET', 'credentials')).map(({ type }) => type);
}, MOVE_TIMEOUT);

test("the second run is of this package's nodes, and the old credentials are still there", () => {
	expect([before.error, after.error]).toEqual([undefined, undefined]);
	expect([...movedTypes].filter((type) => type.includes('mcp')).sort()).toEqual([
		`${PACKAGE}.mcpClient`,
		`${PACKAGE}.mcpClientTool`,
	]);
	expect(credentialTypes).toEqual(expect.arrayContaining(['mcpClientApi', 'mcpToolkitStdioApi']));
});

describe.each(CONNECTIONS)('over %s', (type) => {
	test.each(Object.keys(OPERATIONS))('%s gives equal output', (operation) => {
		const name = `${type} ${operation}`;

		expect(before.json(name)).toHaveLength(1);
		expect(after.json(name)).toEqual(before.json(name));
	});

	test('the server gets the same variable or header', () => {
		const received = (execution) => {
			const { env, headers } = JSON.parse(
				execution.json(`${type} whoami`)[0].result.content[0].text,
			);
			return type === 'cmd' ? env.LIST : headers['x-list'];
		};

		expect(received(before)).toMatch(/^a,.*=b$/);
		expect(received(after)).toBe(received(before));
	});
});

test('as an agent tool, the node gives the model the same result', () => {
	expect(before.json('Agent')[0].output).toContain('"text":"5"');
	expect(after.json('Agent')).toEqual(before.json('Agent'));
});
