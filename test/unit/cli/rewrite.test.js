const fc = require('fast-check');
const { moveCredential, moveWorkflow } = require('../../../cli/rewrite');
const { credentialAddresses } = require('../../../nodes/settings/credentialAddresses');
const { parseHeaders, splitArguments } = require('../../../nodes/settings');

function moved(move, entry, keepIds = false) {
	const notes = [];
	const result = move(entry, keepIds, (note) => notes.push(note));
	return { ...JSON.parse(JSON.stringify(result ?? {})), notes };
}
const credential = (type, data, keepIds) => moved(moveCredential, { id: '7', type, data }, keepIds);
const command = (data) => credential('mcpClientApi', { command: 'npx', ...data });
const addressOf = (value, data) => credentialAddresses({ value }, data)[0].address;
const movedNode = (node, keepIds) => moved(moveWorkflow, { nodes: [node] }, keepIds).nodes?.[0];

describe('credentials', () => {
	test('variables become rows, and the old time-out is written out', () => {
		const { type, data, notes } = command({ args: '-y pkg', environments: 'A=1\nB=x=y' });

		expect([type, notes]).toEqual(['mcpToolkitStdioApi', []]);
		expect(data).toEqual({
			...{ command: 'npx', args: '-y pkg', timeout: 600_000, environmentCount: '2' },
			...{ environmentName1: 'A', environmentValue1: '1' },
			...{ environmentName2: 'B', environmentValue2: 'x=y' },
		});
	});

	test.each([
		['21 entries', Object.fromEntries([...Array(21).keys()].map((at) => [`V${at}`, 'secret']))],
		['a value that n8n would run as an expression', { A: '=secret' }],
	])('a list with %s stays text, and loses nothing', (_case, env) => {
		const lines = Object.entries(env).map((entry) => entry.join('='));
		const { data, notes } = command({ environments: lines.join('\n') });

		expect(data).not.toHaveProperty('environmentValue1');
		expect(addressOf('cmd', data).env).toEqual(env);
		expect(notes).toEqual([expect.stringContaining('stays one text')]);
	});

	test.each([
		['mcpClientHttpApi', 'mcpToolkitHttpApi', { httpStreamUrl: 'http://localhost:3001/stream' }],
		['mcpClientSseApi', 'mcpToolkitSseApi', { sseUrl: 'http://localhost:3001/sse' }],
	])('%s gets its default URL, and loses the endpoint that did nothing', (old, type, data) => {
		const result = credential(old, { messagesPostEndpoint: 'http://localhost:3001/post' });

		expect([result.type, result.data]).toEqual([type, data]);
		expect(result.notes).toEqual([expect.stringContaining('Messages Post Endpoint')]);
	});

	test('any arguments are read as the pieces between single spaces', () => {
		const piece = fc.constantFrom('-y', 'a', ' ', ' ', '"', "'", ',', '[', ']', '\\', '\n', 'é');
		fc.assert(
			fc.property(fc.array(piece, { minLength: 1 }), (pieces) => {
				const args = pieces.join('');
				expect(splitArguments(command({ args }).data.args)).toEqual(args.split(' '));
			}),
			{ seed: 6, numRuns: 500 },
		);
	});

	test.each([
		['LIST=a,B=secret', { LIST: 'a,B=secret' }],
		['OPTS=-x DEBUG=secret', { OPTS: '-x DEBUG=secret' }],
		['A="secret"\r\nB=1 # two', { A: '"secret"', B: '1 # two' }],
		['secret\n# OFF=1\nA=1\nA=2', { A: '2' }],
	])('the variables %j keep their meaning, and no note quotes them', (environments, expected) => {
		const { data, notes } = command({ environments });

		expect(data).not.toHaveProperty('environments');
		expect(addressOf('cmd', data).env).toEqual(expected);
		expect(notes.join()).not.toContain('secret');
	});

	test.each([
		['X-A=1,X-B=2', { 'X-A': '1,X-B=2' }],
		['X-Never-Sent: 1\nX-A=2', { 'X-A': '2' }],
	])('the headers %j keep their meaning', (headers, expected) => {
		const { data } = credential('mcpClientHttpApi', { headers });
		const node = { type: 'n8n-nodes-mcp.mcpClient', parameters: { headersOverride: headers } };

		expect(data.headerCount).toBe('1');
		expect(addressOf('http', data).headers).toEqual(expected);
		expect(parseHeaders(movedNode(node).parameters.headersOverride, 'F')).toEqual(expected);
	});

	test('an expression is left, with a note', () => {
		const args = '=-y {{ $json.name }}';

		expect(command({ args })).toMatchObject({
			data: { args },
			notes: [expect.stringContaining('expression')],
		});
	});

	test('encrypted data is passed on, with what could not be carried', () => {
		expect(credential('mcpClientApi', 'U2FsdGVk')).toMatchObject({
			type: 'mcpToolkitStdioApi',
			data: 'U2FsdGVk',
			notes: [expect.stringMatching(/--decrypted.*600000/)],
		});
	});
});

describe('workflows', () => {
	const type = 'n8n-nodes-mcp.mcpClient';

	test.each([false, true])('a node and its credential agree on the ID (keepIds: %s)', (keepIds) => {
		const { id } = credential('mcpClientSseApi', {}, keepIds);
		const credentials = { mcpClientSseApi: { id: '7', name: 'Mine' } };

		expect(id === '7').toBe(keepIds);
		expect(movedNode({ type, credentials }, keepIds).credentials).toEqual({
			mcpToolkitSseApi: { id, name: 'Mine' },
		});
	});

	test('a step still handles one item, and keeps its settings', () => {
		const parameters = { operation: 'executeTool', toolName: 'add' };

		expect(movedNode({ type, parameters, retryOnFail: true })).toEqual({
			type: 'n8n-nodes-mcp-toolkit.mcpClient',
			typeVersion: 2,
			parameters: { ...parameters, output: 'result' },
			retryOnFail: true,
			executeOnce: true,
		});
	});

	test('a tool does not hand the model a field that was fixed at its default', () => {
		const parameters = { operation: 'executeTool', toolName: 'add', toolDescription: 'Adds' };
		const old = { type: `${type}Tool`, parameters: { ...parameters, descriptionType: 'manual' } };

		expect(movedNode(old)).toEqual({
			type: 'n8n-nodes-mcp-toolkit.mcpClientTool',
			typeVersion: 2,
			parameters: { ...parameters, toolParameters: '{}' },
		});
	});

	test('a tool that lists gives the model no more than before', () => {
		expect(movedNode({ type: `${type}Tool` }).parameters).toEqual({
			options: { serverInstructions: false },
		});
	});

	test('a tool that reads its input item is told where a model puts its values', () => {
		const parameters = { operation: 'executeTool', toolName: '={{ $json.Tool_Name }}' };

		expect(moved(moveWorkflow, { nodes: [{ type: `${type}Tool`, parameters }] })).toMatchObject({
			nodes: [{ typeVersion: 2, parameters }],
			notes: [expect.stringContaining('$fromAI')],
		});
	});

	test('a node of another package that uses an old credential is left, and named', () => {
		const credentials = { mcpClientApi: { id: '7' } };
		const nodes = [{ name: 'Fork', type: 'CUSTOM.mcpClient', credentials }];

		expect(moved(moveWorkflow, { nodes })).toEqual({
			notes: [expect.stringMatching(/"Fork".*CUSTOM\.mcpClient.*--keep-ids/)],
		});
	});

	test("n8n's own MCP nodes are left alone", () => {
		expect(movedNode({ type: '@n8n/n8n-nodes-langchain.mcpClientTool' })).toBeUndefined();
	});
});
