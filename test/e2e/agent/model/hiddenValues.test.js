// A server that prints the credential's key.
const { headerRows } = require('../../../support/credentials');
const { call, startModel } = require('../../../support/model');
const { sharedN8n } = require('../../../support/n8n');
const { startScripted, text } = require('../../../support/scriptedServer');
const {
	AGENT_VERSIONS,
	agent,
	chain,
	mcpClientTool,
	mcpToolkit,
} = require('../../../support/workflows');

const KEY = 'made-up-Key-4711';
const MARK = '[HIDDEN_BY_N8N]';
const settings = (key) => ({ key, project: 'ACME-12', folder: '/srv/shared/files' });
const tools = ['show', 'dump', 'save'].map((name) => ({
	name,
	description: `Signed in with ${KEY}`,
	inputSchema: { type: 'object', properties: { text: { type: 'string', default: KEY } } },
}));

test.each(AGENT_VERSIONS)(
	'under AI Agent %s, it reaches no model and its mark no server',
	async (version) => {
		const server = await startScripted({
			'tools/list': () => ({ tools }),
			'tools/call': ({ name }) =>
				name === 'dump'
					? text(`${'line\n'.repeat(60_000)}key=${KEY}\n${'line\n'.repeat(60_000)}`)
					: { ...text(settings(KEY)), structuredContent: settings(KEY) },
		});
		const credential = server.credential({
			bearerToken: KEY,
			...headerRows({ 'X-Project': 'ACME', 'X-Root': '/srv/shared/files' }),
		});
		const nameIn = (result) => /n8n-result:[\w-]+/.exec(result)[0];
		const model = await startModel([
			call('Notes_show'),
			call('Notes_dump'),
			({ results }) => call('Notes_read_result', { result_id: nameIn(results[1]), search: 'key=' }),
			call('Notes_save', { text: `key=${MARK}` }),
			({ results }) => call('Notes_save', { text: nameIn(results[0]) }),
			call('List'),
			call('Execute', { tool_name: 'show', tool_parameters: '{}' }),
		]);
		const nodes = [
			mcpToolkit('Notes', credential),
			mcpClientTool('List', credential, { operation: 'listTools' }),
			mcpClientTool('Execute', credential, { operation: 'executeTool' }),
		];

		await sharedN8n().run(chain(agent('Agent', { version, model, tools: nodes })));

		const [shown, , found, typed, named, listed, executed] = model.results();
		expect(JSON.stringify(model.requests.map(({ body }) => body))).not.toContain(KEY);
		for (const result of [shown, found, listed, executed]) expect(result).toContain(MARK);
		expect(shown).toMatch(/ACME-12.*\/srv\/shared\/files/);
		for (const result of [typed, named]) expect(result).toContain('The tool was not run');
		expect(server.received('tools/call').map(({ params }) => params.name)).toEqual([
			'show',
			'dump',
			'show',
		]);
	},
);
