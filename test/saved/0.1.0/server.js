// The server that the samples were recorded with. Its answers never change, as the pins depend on them.
// server.js <transport> <journal>
const { openJournal } = require('../../servers/journal');
const { serve } = require('../../servers/legacy');
const { results, ...lists } = require('./server.json');

const [transport, log] = process.argv.slice(2);
const text = (value) => ({ type: 'text', text: JSON.stringify(value) });

function callTool({ name, arguments: args }, { headers = {} }) {
	if (name !== 'context') return results[name] ?? { content: [text({ [name]: args })] };
	const { SAVED_REGION: region, SAVED_PLAN: plan } = process.env;
	const { 'x-region': place, 'x-plan': tier, 'mcp-protocol-version': revision } = headers;
	const given =
		transport === 'stdio'
			? { region, plan, folder: process.cwd() }
			: { place, tier, revision, signedIn: headers.authorization === 'Bearer made-up-token' };
	return { content: [text(given)] };
}

const answers = {
	'tools/list': () => ({ tools: lists.tools }),
	'resources/list': () => ({ resources: lists.resources }),
	'resources/templates/list': () => ({ resourceTemplates: lists.resourceTemplates }),
	'prompts/list': () => ({ prompts: lists.prompts }),
	'tools/call': callTool,
	'resources/read': ({ uri }) => results[uri],
	'prompts/get': ({ arguments: args }) => ({ messages: [{ role: 'user', content: text(args) }] }),
};

serve({
	transport,
	port: 0,
	journal: openJournal(log),
	fixture: {
		info: { name: 'saved', version: '1.0.0' },
		capabilities: { tools: {}, resources: {}, prompts: {} },
		async handle({ method, params }, context) {
			if (answers[method]) return answers[method](params, context);
			throw Object.assign(new Error('Method not found'), { code: -32601 });
		},
	},
});
