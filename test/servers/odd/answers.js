// What the odd server says. A wire has `write(text)`, `stream()` for raw bytes, and `drop()`.
const { setTimeout: sleep } = require('node:timers/promises');

const MODERN = '2026-07-28';
const text = (value) => ({ content: [{ type: 'text', text: value }] });
const tool = (name, more) => ({ name, inputSchema: { type: 'object' }, ...more });
const nested = (levels) => `${'{"a":'.repeat(levels)}1${'}'.repeat(levels)}`;

const TYPED = {
	type: 'object',
	properties: {
		count: { type: 'number' },
		flag: { type: 'boolean' },
		list: { type: 'array', items: { type: 'integer' } },
		code: { type: 'string' },
		either: { type: ['string', 'number'] },
		nullable: { type: ['number', 'null'] },
	},
};

async function pour(stream, piece) {
	const chunk = Buffer.from(piece.repeat(Math.ceil(2 ** 16 / piece.length)));
	stream.on('error', () => {});
	while (await new Promise((resolve) => stream.write(chunk, (error) => resolve(!error))));
}

const TOOLS = {
	echo: ({ args }) => text(JSON.stringify(args)),
	/** Replies with the members that the caller gives, whatever they are. */
	reply: ({ args, send }) => send(args),
	big: ({ args }) => text('x'.repeat(args.bytes)),
	deep: ({ args, id, wire }) => {
		const value = nested(args.levels);
		const member = args.inError
			? `"error":{"code":-32000,"message":"too deep","data":${value}}`
			: `"result":{"resultType":"complete","content":[],"structuredContent":${value}}`;
		wire.write(`{"jsonrpc":"2.0","id":${id},${member}}`);
	},
	endless: async ({ args, id, wire }) => {
		const stream = wire.stream();
		stream.write(`{"jsonrpc":"2.0","id":${id},"result":{"content":[{"type":"text","text":"`);
		await pour(stream, args.piece ?? 'x');
	},
	wait: async ({ args, wire, progressToken }) => {
		const report = (progress) => ({
			jsonrpc: '2.0',
			method: 'notifications/progress',
			params: { progressToken, progress },
		});
		for (let waited = 0; waited < args.ms; waited += args.every ?? args.ms) {
			if (args.every) wire.write(JSON.stringify(report(waited)));
			else if (args.opensStream) wire.open?.();
			await sleep(args.every ?? args.ms);
		}
		return text('finished');
	},
	drop: ({ args, wire }) => {
		if (args.midway) wire.stream().write('{"jsonrpc":"2.0","resu', () => wire.drop());
		else wire.drop();
	},
	crash: async ({ args }) => {
		await sleep(args.ms ?? 0);
		process.stderr.write(`token missing, got ${process.env.TOKEN}\n`, () => process.exit(7));
	},
	leak: ({ args, wire, send }) => {
		const words = `denied for ${wire.headers?.authorization ?? process.env.TOKEN} in eu, retry true`;
		if (args.as === 'error')
			return send({ error: { code: -32000, message: words, data: { words } } });
		return { ...text(words), isError: args.as === 'failure' };
	},
	forget: ({ wire }) => {
		wire.forgetSession();
		return text('forgotten');
	},
};

const STANDARD = Object.keys(TOOLS).map((name) => tool(name, { inputSchema: TYPED }));
const numbered = (page, count, more) =>
	Array.from({ length: count }, (_, index) => tool(`t${page}_${index}`, more));

/** Each gives a page from its number. */
const LISTS = {
	standard: () => ({ tools: STANDARD }),
	restless: () => ({ tools: [tool('a', { description: `${Math.random()}` })], nextCursor: 'same' }),
	endless: (page) => ({ tools: numbered(page, 1), nextCursor: `${page + 1}` }),
	'endless and empty': (page) => ({ tools: [], nextCursor: `${page + 1}` }),
	'endless and wide': (page) => ({ tools: numbered(page, 5000), nextCursor: `${page + 1}` }),
	'endless and wordy': (page) => ({
		tools: numbered(page, 1, { description: 'x'.repeat(2 ** 20) }),
		nextCursor: `${page + 1}`,
	}),
};

function createAnswerer(quirks, journal) {
	const capabilities = quirks.capabilities ?? { tools: {}, resources: {}, prompts: {} };
	const serverInfo = { name: 'odd', version: '1' };
	let listed = 0;

	function discover({ send, wire }) {
		if (quirks.modern)
			return { supportedVersions: [MODERN], capabilities, ttlMs: 0, cacheScope: 'private' };
		if (quirks.discover === 'exit') return wire.drop();
		if (quirks.discover === 'nonsense') return { hello: 'world' };
		if (quirks.discover === 'ignore') return undefined;
		return send({ error: { code: -32601, message: 'Method not found' } });
	}

	function initialize({ params, send }) {
		if (!quirks.modern)
			return { protocolVersion: params.protocolVersion, capabilities, serverInfo };
		const code = quirks.refusesInitializeWith ?? -32022;
		return send({ error: { code, message: 'Not spoken here', data: { supported: [MODERN] } } });
	}

	function listTools({ params, send }) {
		if (quirks.list === 'unknown') return send({ error: { code: -32601, message: 'No tools' } });
		// `pages` are given in turn, and the last for ever.
		if (params.cursor === undefined) listed = 0;
		if (quirks.pages) return quirks.pages[Math.min(listed++, quirks.pages.length - 1)];
		return LISTS[quirks.list ?? 'standard'](Number(params.cursor ?? 0));
	}

	const methods = {
		'server/discover': discover,
		initialize,
		'tools/list': listTools,
		'tools/call': (request) => {
			const { name, arguments: args, _meta } = request.params;
			journal.record('run', { name, args });
			if (quirks.chatter) process.stderr.write('chatter\n'.repeat(quirks.chatter));
			return (TOOLS[name] ?? TOOLS.echo)({ ...request, args, progressToken: _meta?.progressToken });
		},
		'resources/list': () => ({ resources: [{ uri: 'odd://note', name: 'note' }] }),
	};

	return async ({ id, method, params = {} }, wire) => {
		if (id === undefined || !method) return;
		const send = (members) => void wire.write(JSON.stringify({ jsonrpc: '2.0', id, ...members }));
		if (!methods[method]) return send({ error: { code: -32601, message: 'Method not found' } });
		if (quirks.thinkMs) await sleep(quirks.thinkMs);
		const result = await methods[method]({ id, params, wire, send });
		if (result) send({ result: quirks.modern ? { resultType: 'complete', ...result } : result });
	};
}

module.exports = { createAnswerer };
