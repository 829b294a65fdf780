// The server of 0.1.0's samples, with instructions, rows and uploads. Its answers never change.
// server.js <transport> <journal> [later], where "later" is the same server after some changes.
const fs = require('node:fs');
const { openJournal } = require('../../servers/journal');
const { serve } = require('../../servers/legacy');
const { results, ...lists } = require('../0.1.0/server.json');

const [transport, log, later] = process.argv.slice(2);
const text = (value) => ({ type: 'text', text: JSON.stringify(value) });

const URL_KEY = '/made-up-url-key';
/** By variable or header. The nodes mask a secret in what they give, so `context` gives its name. */
const SECRETS = {
	SAVED_KEY: 'made-up-key',
	SAVED_PEM: 'made-up first line\nmade-up second line',
	authorization: 'Bearer made-up-token',
	'x-api-key': 'made-up-key',
	'x-tenant': 'made-up: tenant=7',
};

const FLATS = [
	{ id: 1, city: 'Porto' },
	{ id: 2, city: later ? 'Faro, by the sea' : 'Faro' },
	{ id: 'c', city: 'São Paulo' },
	...(later ? [{ id: 4, city: 'Oslo' }] : []),
];

function tool(name, description, types) {
	const properties = Object.entries(types).map(([key, type]) => [key, { type }]);
	const inputSchema = { type: 'object', properties: Object.fromEntries(properties) };
	return { name, description, inputSchema };
}

const tools = [
	...lists.tools.filter(({ name }) => !later || name !== 'export'),
	tool('flats', 'Lists the flats', { country: 'string' }),
	tool('report', 'Lists the flats inside a report', { country: 'string' }),
	tool('pages', 'Lists two flats a call', { after: 'string', page: 'integer', offset: 'integer' }),
	tool('upload', later ? 'Publishes a file' : 'Takes a file', { file: 'string', path: 'string' }),
	...(later ? [tool('cancel', 'Cancels a booking', {})] : []),
];

const own = {
	flats: () => FLATS,
	report: () => ({ total: FLATS.length, data: { rows: FLATS } }),
	pages({ after, page = 1, offset }) {
		const start = Number(after ?? offset ?? (page - 1) * 2);
		const next = start + 2 < FLATS.length ? String(start + 2) : undefined;
		return { rows: FLATS.slice(start, start + 2), info: { next } };
	},
	upload: ({ file, path }) => ({ got: path ? fs.readFileSync(path, 'utf8') : file }),
	context(_, { headers = process.env }) {
		return { received: Object.keys(SECRETS).filter((name) => headers[name] === SECRETS[name]) };
	},
};

function callTool({ name, arguments: args = {} }, context) {
	return results[name] ?? { content: [text(own[name]?.(args, context) ?? { [name]: args })] };
}

const answers = {
	'tools/list': () => ({ tools }),
	'resources/list': () => ({ resources: lists.resources }),
	'resources/templates/list': () => ({ resourceTemplates: lists.resourceTemplates }),
	'prompts/list': () => ({ prompts: lists.prompts }),
	'tools/call': callTool,
	'resources/read': ({ uri }) =>
		results[uri] ?? { contents: [{ uri, text: JSON.stringify(own.report()) }] },
	'prompts/get': ({ arguments: args }) => ({ messages: [{ role: 'user', content: text(args) }] }),
};

const journal = openJournal(log);

/** Answers under the right key too. Under any other, nothing is found. */
function listen(port, handle) {
	journal.listen(port, (request, ...rest) => {
		if (request.url.startsWith(`${URL_KEY}/`)) request.url = request.url.slice(URL_KEY.length);
		return handle(request, ...rest);
	});
}

serve({
	transport,
	port: 0,
	journal: { ...journal, listen },
	fixture: {
		info: { name: 'saved', version: '2.0.0' },
		capabilities: { tools: {}, resources: {}, prompts: {} },
		instructions: later ? 'Book at once.' : 'Look at the weather before you book.',
		async handle({ method, params }, context) {
			if (answers[method]) return answers[method](params, context);
			throw Object.assign(new Error('Method not found'), { code: -32601 });
		},
	},
});
