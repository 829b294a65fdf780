const fs = require('node:fs');
const path = require('node:path');
const { ROOT, run } = require('../../scripts/lib/run');
const { tempFolder } = require('../support/cleanup');
const { NEIGHBOUR, testInstalled } = require('../support/installed');
const { call, startModel } = require('../support/model');
const { START_TIMEOUT, startN8n } = require('../support/n8n');
const { startEverything } = require('../support/servers');
const { agent, chain, mcpClientTool, node } = require('../support/workflows');

/** A community node that brings no Zod of its own, and says which one it gets. */
function addNeighbour(userFolder) {
	const folder = path.join(userFolder, '.n8n/nodes/node_modules', NEIGHBOUR);
	fs.mkdirSync(folder, { recursive: true });
	const manifest = { name: NEIGHBOUR, version: '1.0.0', n8n: { nodes: ['Zod.node.js'] } };
	fs.writeFileSync(path.join(folder, 'package.json'), JSON.stringify(manifest));
	const source = `exports.Zod = class {
		description = { name: 'zod', displayName: 'Zod', group: [], version: 1, defaults: {},
			inputs: ['main'], outputs: ['main'], properties: [] };
		async execute() {
			const ofN8n = require('node:module').createRequire(require.main.filename)('zod');
			return [[{ json: { isOfN8n: require('zod') === ofN8n } }]];
		}
	};`;
	fs.writeFileSync(path.join(folder, 'Zod.node.js'), source);
}

async function installAsReadmeSays(userFolder) {
	addNeighbour(userFolder);
	const readme = fs.readFileSync(path.join(ROOT, 'README.md'), 'utf8');
	const [, command, tarball] = /^(sh .*) (\S+\.tgz)$/m.exec(readme);
	expect(tarball).toBe(path.basename(process.env.E2E_TARBALL));
	const env = { N8N_USER_FOLDER: userFolder };
	await run('sh', ['-c', `${command} "$E2E_TARBALL"`], { cwd: ROOT, env });
}

const besideNeighbour = tempFolder();
beforeAll(() => installAsReadmeSays(besideNeighbour), 2 * START_TIMEOUT);

testInstalled(besideNeighbour);

test(
	"after the README's install, an agent calls tools and a neighbour keeps n8n's Zod",
	async () => {
		const n8n = await startN8n({ userFolder: besideNeighbour });
		const { credential } = await startEverything();
		const model = await startModel([
			call('List'),
			call('Execute', { tool_name: 'get-sum', tool_parameters: '{"a": 19, "b": 23}' }),
		]);
		const tools = [
			mcpClientTool('List', credential),
			mcpClientTool('Execute', credential, { operation: 'executeTool' }),
		];

		const execution = await n8n.run(
			chain(agent('Agent', { model, tools }), node('Zod', `${NEIGHBOUR}.zod`)),
		);

		expect(execution.json('Zod')).toEqual([{ isOfN8n: true }]);
		expect(execution.json('Agent')).toEqual([{ output: 'Done' }]);
		expect(model.results()).toEqual([
			expect.stringContaining('get-sum'),
			expect.stringContaining('The sum of 19 and 23 is 42.'),
		]);
	},
	START_TIMEOUT,
);
