// What the fixture server offers, whichever SDK and transport serve it.
const { MEDIA, tools: standardTools } = require('./tools');

const resources = [
	{ uri: 'fixture://greeting', name: 'greeting', mimeType: 'text/plain' },
	{ uri: 'fixture://logo', name: 'logo', mimeType: 'image/png' },
	{ uri: 'fixture://notes/first', name: 'first note', mimeType: 'text/plain' },
];

const resourceTemplates = [
	{ uriTemplate: 'fixture://notes/{id}', name: 'note' },
	{ uriTemplate: 'fixture://cities/{city}', name: 'city' },
	{ uriTemplate: 'fixture://days/{day}', name: 'day' },
];

const prompts = [
	{
		name: 'greet',
		description: 'Greets someone',
		arguments: [{ name: 'name', required: true }, { name: 'tone' }],
	},
	{ name: 'summarise', description: 'Asks for a summary' },
	{ name: 'translate', description: 'Asks for a translation' },
];

const rpcError = (code, message) => Object.assign(new Error(message), { code });
const invalidParams = (message) => rpcError(-32602, message);

function readResource({ uri }) {
	const text = (value) => ({ contents: [{ uri, mimeType: 'text/plain', text: value }] });
	if (uri === 'fixture://greeting') return text('Hello, São Paulo');
	if (uri === 'fixture://logo') {
		return { contents: [{ uri, mimeType: 'image/png', blob: MEDIA.image }] };
	}
	const [, kind, id] = /^fixture:\/\/(notes|cities|days)\/(.+)$/.exec(uri) ?? [];
	if (!kind) throw invalidParams(`Resource ${uri} not found`);
	return text(`${kind}: ${id}`);
}

function getPrompt({ name, arguments: args = {} }) {
	const prompt = prompts.find((one) => one.name === name);
	if (!prompt) throw invalidParams(`Prompt ${name} not found`);
	if (name === 'greet' && !args.name) throw invalidParams('The argument name is required');
	const text = name === 'greet' ? `Greet ${args.name} ${args.tone ?? 'plainly'}` : name;
	return { messages: [{ role: 'user', content: { type: 'text', text } }] };
}

function createFixture(flags, journal) {
	const tools = [...standardTools, ...(flags.tools ? require(flags.tools).tools : [])];

	const paged = (key, entries) => (params) => {
		const start = Number(params.cursor ?? 0);
		const end = start + Number(flags.pageSize);
		return {
			[key]: entries.slice(start, end),
			...(end < entries.length && { nextCursor: `${end}` }),
		};
	};

	async function callTool({ name, arguments: args = {}, _meta }, context) {
		const tool = tools.find((one) => one.name === name);
		if (!tool) throw invalidParams(`Tool ${name} not found`);
		const recordCancel = () => journal.record('cancel', { tool: name, session: context.session });
		context.signal.addEventListener('abort', recordCancel);
		try {
			return await tool.run(args, { ...context, journal, progressToken: _meta?.progressToken });
		} finally {
			context.signal.removeEventListener('abort', recordCancel);
		}
	}

	const handlers = new Map([
		['tools/list', paged('tools', tools.map(definitionOf))],
		['tools/call', callTool],
		['resources/list', paged('resources', resources)],
		['resources/templates/list', paged('resourceTemplates', resourceTemplates)],
		['resources/read', readResource],
		['prompts/list', paged('prompts', prompts)],
		['prompts/get', getPrompt],
	]);

	return {
		info: { name: flags.name, version: '1.0.0' },
		capabilities: { tools: {}, resources: {}, prompts: {} },
		methods: [...handlers.keys()],
		async handle({ method, params = {} }, context) {
			if (!handlers.has(method)) throw rpcError(-32601, 'Method not found');
			return handlers.get(method)(params, context);
		},
	};
}

const definitionOf = ({ run, ...definition }) => definition;

module.exports = { createFixture, prompts, resourceTemplates, resources };
