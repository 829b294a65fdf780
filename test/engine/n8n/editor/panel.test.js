// What n8n's own rules make of the node's fields.
const { NodeHelpers } = require('n8n-workflow');
const { McpClient } = require('../../../../nodes/McpClient/McpClient.node');
const { McpClientTool } = require('../../../../nodes/McpClient/McpClientTool.node');
const { run } = require('../../../support/engine');
const { startScripted } = require('../../../support/scriptedServer');
const { chain, mcpClient } = require('../../../support/workflows');

const { description } = new McpClient();

function labelsShown(saved, typeVersion = 2) {
	const { properties } = description;
	const node = { typeVersion };
	const values = NodeHelpers.getNodeParameters(properties, saved, true, false, node, description);
	return properties
		.filter((field) => !['hidden', 'notice'].includes(field.type))
		.filter((field) => NodeHelpers.displayParameter(values, field, node, description))
		.map(({ displayName }) => displayName);
}

test.each([
	[1, 'sse', ['URI Override', 'Headers Override']],
	[2, 'http', ['URI Override', 'Headers Override']],
	[2, 'cmd', []],
])(
	'version %i with the connection %s shows the overrides %j',
	(version, connectionType, labels) => {
		const shown = labelsShown({ connectionType }, version);

		expect(shown.filter((label) => label.endsWith('Override'))).toEqual(labels);
	},
);

test.each(['X-Org: 7', '=X-Org: {{ 3 + 4 }}'])(
	'the override %s is sent',
	async (headersOverride) => {
		const { credential, received } = await startScripted();
		await run(chain(mcpClient('MCP', credential(), { headersOverride }, { typeVersion: 2 })));

		expect(received('tools/list')[0].headers['x-org']).toBe('7');
	},
);

test.each([
	['a plain name', 'add'],
	['an expression', '={{ $json.tool }}'],
	...['list', 'name', 'text'].map((mode) => [mode, { __rl: true, mode, value: 'add' }]),
	['an expression in a picker', { __rl: true, mode: 'name', value: '={{ $json.tool }}' }],
])('with %s as Tool Name, no field is shown twice', (_, toolName) => {
	for (const more of [{}, { paging: 'page' }, { files: { values: [{ name: 'a' }] } }]) {
		const shown = labelsShown({ operation: 'executeTool', toolName, ...more });

		expect(shown).toEqual([...new Set(shown)]);
		expect(shown).toEqual(expect.arrayContaining(['Tool Name', 'Input Mode', 'Tool Parameters']));
	}
});

test.each([
	['add', undefined, ['json']],
	['add', 'form', ['json']],
	[{ __rl: true, mode: 'list', value: 'add' }, 'form', ['resourceMapper', 'notice']],
	[{ __rl: true, mode: 'list', value: 'add' }, 'json', ['json']],
])('as a tool, %j with Input Mode %s shows %j for the values', (toolName, inputMode, types) => {
	const tool = new McpClientTool().description;
	const values = { operation: 'executeTool', toolName, inputMode };
	const shown = tool.properties
		.filter(({ name }) => ['toolForm', 'toolParameters'].includes(name))
		.filter((field) => NodeHelpers.displayParameter(values, field, { typeVersion: 2 }, tool));

	expect(shown.map(({ type }) => type)).toEqual(types);
});
