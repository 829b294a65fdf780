// The "client" that the conformance suite starts. It speaks no MCP and no OAuth: like a user, it
// makes a credential in the shared n8n and runs MCP Client nodes there.
const { httpCredential } = require('../../../support/credentials');
const { sharedN8n } = require('../../../support/n8n');
const { oauthCredential, pressConnect } = require('../../../support/oauthConnect');
const { chain, mcpClient } = require('../../../support/workflows');

const scenario = process.env.MCP_CONFORMANCE_SCENARIO;
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');
const n8n = sharedN8n();

const ARGUMENTS = { add_numbers: { a: 2, b: 3 }, valid_tool: { region: 'north' } };
const OPTIONS = {
	'elicitation-sep1034-client-defaults': { acceptDefaults: true },
	'sep-2322-client-request-state': { answers: '{"confirmed": true}', concurrency: 4 },
};

async function runNode(credential, parameters, items) {
	const execution = await n8n.run(
		chain(mcpClient('MCP', credential, { output: 'result', ...parameters })),
		{ items },
	);
	return execution.json('MCP');
}

async function useTools(credential) {
	const [{ tools }] = await runNode(credential, { operation: 'listTools' });
	// That scenario's server lists its tool but cannot run it.
	if (tools.length === 0 || scenario === 'json-schema-ref-no-deref') return;
	const calls =
		context.toolCalls ?? tools.map(({ name }) => ({ name, arguments: ARGUMENTS[name] ?? {} }));
	const parameters = {
		operation: 'executeTool',
		toolName: '={{ $json.name }}',
		toolParameters: '={{ $json.given }}',
		options: OPTIONS[scenario] ?? {},
	};
	// An expression may not read a key named "arguments".
	await runNode(
		credential,
		parameters,
		calls.map(({ name, arguments: given }) => ({ name, given })),
	);
}

async function useResourcesAndPrompts(credential) {
	const [{ resources }] = await runNode(credential, { operation: 'listResources' });
	const resourceUri = resources.resources[0].uri;
	await runNode(credential, { operation: 'readResource', resourceUri });
	const [{ prompts }] = await runNode(credential, { operation: 'listPrompts' });
	await runNode(credential, { operation: 'getPrompt', promptName: prompts.prompts[0].name });
}

async function main(url) {
	const usesOAuth = scenario.startsWith('auth/');
	const credential = usesOAuth ? oauthCredential(url) : httpCredential(url);
	if (usesOAuth) await pressConnect(n8n, credential);
	await useTools(credential);
	if (scenario === 'http-standard-headers') await useResourcesAndPrompts(credential);
}

main(process.argv.at(-1)).catch((error) => {
	console.error(error.message);
	process.exitCode = 1;
});
