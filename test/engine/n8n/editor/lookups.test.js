const fs = require('node:fs');
const path = require('node:path');
const { listSearch, resourceMapping } =
	require('../../../../nodes/n8n/editor/methods').editorMethods;
const { tempFolder } = require('../../../support/cleanup');
const { commandCredential } = require('../../../support/credentials');

// Longer than a label shows, so that a cut must not come before the mask.
const SECRET = `sk-${'Ab1'.repeat(50)}`;

/** A server that reads its key from the environment, and uses it as a parameter's default. */
function editorOn(parameters) {
	const file = path.join(tempFolder(), 'tools.json');
	const properties = {
		key: { type: 'string', default: SECRET, description: `Defaults to ${SECRET}` },
	};
	const tool = {
		name: 'search',
		description: `Searches as ${SECRET}`,
		inputSchema: { type: 'object', properties },
	};
	fs.writeFileSync(file, JSON.stringify([tool]));
	const args = [require.resolve('../../../servers/fromFile'), file];
	const { data } = commandCredential(process.execPath, args, { environments: `KEY=${SECRET}` });
	return {
		getNode: () => ({ name: 'Call', type: 'mcpClient', parameters }),
		getCurrentNodeParameter: (name) => parameters[name],
		getCredentials: async () => data,
		helpers: {},
	};
}

describe('the labels, which n8n saves in the workflow, hold no secret of the credential', () => {
	test('in a list', async () => {
		const { results } = await listSearch.findTools.call(editorOn({}));

		expect(results).toEqual([{ name: 'search – Searches as ***', value: 'search' }]);
	});

	test('in a form', async () => {
		const { fields } = await resourceMapping.getToolFields.call(editorOn({ toolName: 'search' }));

		expect(fields.map(({ displayName }) => displayName)).toEqual([
			'key (default: "***") – Defaults to ***',
		]);
	});
});
