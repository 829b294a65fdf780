// Run both on the engine and in a real n8n: `host` is either.
const fs = require('node:fs');
const path = require('node:path');
const fixture = require('../../servers/fixture');
const { tools } = require('../../servers/tools');
const { tempFolder } = require('../cleanup');
const {
	commandCredential,
	environmentRows,
	httpCredential,
	sseCredential,
} = require('../credentials');
const { freePort, waitUntilGone } = require('../processes');
const { SERVER_KINDS, packageCredential, startEverything, startServer } = require('../servers');
const { chain, executeTool, mcpClient } = require('../workflows');

/** The JSON that each of the seven operations gives, by operation. */
async function runAllOperations(host, credential, parameters) {
	const lists = ['listTools', 'listResources', 'listResourceTemplates', 'listPrompts'];
	const operations = [...lists, 'executeTool', 'readResource', 'getPrompt'];
	const steps = operations.map((operation) =>
		mcpClient(operation, credential, { operation, output: 'result', ...parameters[operation] }),
	);
	const execution = await host.run(chain(...steps));
	return Object.fromEntries(operations.map((name) => [name, execution.json(name)[0]]));
}

function describeOperations(host) {
	describe.each(SERVER_KINDS)('a $revision server over $transport', (kind) => {
		test('serves all seven operations, with every page of each list', async () => {
			const server = await startServer({ ...kind, pageSize: 2 });

			const output = await runAllOperations(host, server.credential, {
				executeTool: { toolName: 'add', toolParameters: '{"a": 2, "b": 40}' },
				readResource: { resourceUri: 'fixture://greeting' },
				getPrompt: { promptName: 'greet', promptArguments: '{"name": "Kim", "tone": "warmly"}' },
			});

			expect(output.listTools.tools.map(({ name, description }) => [name, description])).toEqual(
				tools.map(({ name, description }) => [name, description]),
			);
			expect(output.listTools.tools.map(({ schema }) => schema)).toEqual(
				tools.map(({ inputSchema }) => inputSchema),
			);
			expect(output.executeTool.result.content).toEqual([{ type: 'text', text: '42' }]);
			expect(output.listResources).toEqual({ resources: { resources: fixture.resources } });
			expect(output.listResourceTemplates).toEqual({
				resourceTemplates: { resourceTemplates: fixture.resourceTemplates },
			});
			expect(output.readResource.resource.contents).toEqual([
				{ uri: 'fixture://greeting', mimeType: 'text/plain', text: 'Hello, São Paulo' },
			]);
			expect(output.listPrompts).toEqual({ prompts: { prompts: fixture.prompts } });
			expect(output.getPrompt.prompt.messages).toEqual([
				{ role: 'user', content: { type: 'text', text: 'Greet Kim warmly' } },
			]);
			expect(server.pids()).toHaveLength(1);
		});

		test("the credential's test reports its name, revision and number of tools", async () => {
			const server = await startServer({ ...kind, pageSize: 2, name: 'harbour-desk' });

			const { status, message } = await host.testCredential(server.credential);

			expect(message).toContain('harbour-desk');
			expect(message).toContain(kind.revision);
			expect(message).toContain(`${tools.length} tools`);
			expect(status).toBe('OK');
			if (kind.transport === 'stdio') await waitUntilGone(server.pids());
		});
	});

	describe.each([
		['a missing command', () => commandCredential('no-such-mcp-server'), /no-such-mcp-server/],
		['a closed HTTP port', (url) => httpCredential(url), /127\.0\.0\.1:\d+/],
		['a closed SSE port', (url) => sseCredential(url), /127\.0\.0\.1:\d+/],
	])('%s', (_, credentialFor, cause) => {
		test("is named by the node and by the credential's test", async () => {
			const credential = credentialFor(`http://127.0.0.1:${await freePort()}/mcp`);

			const execution = await host.run(chain(mcpClient('List', credential, { output: 'result' })));

			expect(execution.status).toBe('error');
			expect(execution.error.message).toMatch(cause);
			expect(await host.testCredential(credential)).toMatchObject({
				status: 'Error',
				message: expect.stringMatching(cause),
			});
		});
	});

	describe('published servers', () => describePublishedServers(host));
}

function describePublishedServers(host) {
	const toolNames = (execution) => execution.json('List')[0].tools.map(({ name }) => name);
	const names = (entries) => entries.map(({ name }) => name);

	test.each(['stdio', 'http', 'sse'])('server-everything over %s', async (transport) => {
		const { credential } = await startEverything(transport);

		const output = await runAllOperations(host, credential, {
			executeTool: { toolName: 'get-sum', toolParameters: '{"a": 2, "b": 40}' },
			readResource: { resourceUri: 'demo://resource/dynamic/text/7' },
			getPrompt: { promptName: 'args-prompt', promptArguments: '={{ { city: "Bangkok" } }}' },
		});

		expect(names(output.listTools.tools)).toEqual(expect.arrayContaining(['echo', 'get-sum']));
		expect(output.executeTool.result.content[0].text).toContain('42');
		expect(names(output.listResources.resources.resources)).toContain('architecture.md');
		expect(output.listResourceTemplates.resourceTemplates.resourceTemplates).toHaveLength(2);
		expect(output.readResource.resource.contents[0].text).toContain('Resource 7');
		expect(names(output.listPrompts.prompts.prompts)).toContain('args-prompt');
		expect(output.getPrompt.prompt.messages[0].content.text).toContain('Bangkok');
	});

	test('server-filesystem reads a file', async () => {
		const file = path.join(tempFolder(), 'my note.txt');
		fs.writeFileSync(file, 'Six guests, กรุงเทพ');
		const credential = packageCredential('@modelcontextprotocol/server-filesystem', [
			path.dirname(file),
		]);

		const execution = await host.run(
			chain(
				mcpClient('List', credential, { output: 'result' }),
				executeTool('Read', credential, 'read_text_file', { path: file }),
			),
		);

		expect(toolNames(execution)).toHaveLength(14);
		expect(execution.json('Read')[0].result.content[0].text).toBe('Six guests, กรุงเทพ');
	});

	test('server-memory keeps an entity, in the file that the credential names', async () => {
		const file = path.join(tempFolder(), 'memory.jsonl');
		const credential = packageCredential('@modelcontextprotocol/server-memory', [], {
			...environmentRows({ MEMORY_FILE_PATH: file }),
		});
		const entities = [{ name: 'Kim', entityType: 'person', observations: ['Likes Bangkok'] }];

		const execution = await host.run(
			chain(
				mcpClient('List', credential, { output: 'result' }),
				executeTool('Create', credential, 'create_entities', { entities }),
				executeTool('Read', credential, 'read_graph'),
			),
		);

		expect(toolNames(execution)).toHaveLength(9);
		expect(execution.json('Read')[0].result.structuredContent.entities).toMatchObject(entities);
		expect(fs.readFileSync(file, 'utf8')).toContain('Likes Bangkok');
	});

	test("Airbnb's server lists its tools", async () => {
		// Without the flag it fetches Airbnb's robots.txt as it starts.
		const credential = packageCredential('@openbnb/mcp-server-airbnb', ['--ignore-robots-txt']);

		const execution = await host.run(chain(mcpClient('List', credential, { output: 'result' })));

		expect(toolNames(execution)).toEqual(['airbnb_search', 'airbnb_listing_details']);
		expect(execution.json('List')[0].tools[0].schema.required).toEqual(['location']);
	});
}

module.exports = { describeOperations };
