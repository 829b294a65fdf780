const fc = require('fast-check');
const { moveCredential } = require('../../../cli/credentials');
const { moveWorkflow } = require('../../../cli/workflows');
const { splitArguments } = require('../../../nodes/settings/commandLine');
const { parseEnvironment } = require('../../../nodes/settings/environment');
const { parseHeaders } = require('../../../nodes/settings/headers');

function moved(move, entry, keepIds = false) {
	const notes = [];
	const result = move(entry, { keepIds }, (note) => notes.push(note));
	return { ...JSON.parse(JSON.stringify(result ?? {})), notes };
}
const credential = (type, data, keepIds) => moved(moveCredential, { id: '7', type, data }, keepIds);
const command = (data) => credential('mcpClientApi', { command: 'npx', ...data });
const movedNode = (node, keepIds) => moved(moveWorkflow, { nodes: [node] }, keepIds).nodes?.[0];

describe('credentials', () => {
	test('ordinary settings stay as typed, with the old time-out written out', () => {
		const data = { args: '-y pkg', environments: 'A=1\nB=x=y' };

		expect(command(data)).toMatchObject({
			type: 'mcpToolkitStdioApi',
			data: { ...data, timeout: 600_000 },
			notes: [],
		});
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

		expect(parseEnvironment(data.environments, 'Variables')).toEqual(expected);
		expect(notes).toEqual([expect.not.stringContaining('secret')]);
	});

	test.each([
		['X-A=1,X-B=2', { 'X-A': '1,X-B=2' }],
		['X-Never-Sent: 1\nX-A=2', { 'X-A': '2' }],
	])('the headers %j keep their meaning', (headers, expected) => {
		const { data } = credential('mcpClientHttpApi', { headers });

		expect(parseHeaders(data.headers, 'Headers')).toEqual(expected);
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
			parameters,
			retryOnFail: true,
			executeOnce: true,
		});
	});

	test('a tool does not hand the model a field that was fixed at its default', () => {
		const parameters = { operation: 'executeTool', toolName: 'add', toolDescription: 'Adds' };
		const old = { type: `${type}Tool`, parameters: { ...parameters, descriptionType: 'manual' } };

		expect(movedNode(old)).toEqual({
			type: 'n8n-nodes-mcp-toolkit.mcpClientTool',
			parameters: { ...parameters, toolParameters: '{}' },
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
