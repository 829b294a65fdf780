// A fixture that serves what a JSON file says, and announces when the file changes.
// test/support/followedServer.js writes the file and explains its keys.
const fs = require('node:fs');
const path = require('node:path');

const URI = 'fixture://status';
const rpcError = (code, message) => Object.assign(new Error(message), { code });
const text = (value) => ({ content: [{ type: 'text', text: value }] });

function followingFixture(file) {
	const state = () => JSON.parse(fs.readFileSync(file, 'utf8'));
	const { announces = true, subscribing } = state();
	const listeners = new Set();
	let reads = 0;
	let flood;

	function announce() {
		for (const server of listeners) {
			const sent = [server.sendResourceUpdated({ uri: URI }), server.sendToolListChanged()];
			Promise.all(sent).catch(() => listeners.delete(server));
		}
	}

	function onChange() {
		clearInterval(flood);
		if (state().floods) flood = setInterval(announce, 5).unref();
		announce();
	}
	const folder = fs.watch(path.dirname(file), () => fs.existsSync(file) && onChange());
	folder.unref();

	const handlers = {
		'tools/list': () => ({
			tools: Object.entries(state().tools ?? { rows: 'Lists the rows' }).map(
				([name, description]) => ({
					name,
					description,
					inputSchema: { type: 'object', properties: { count: { type: 'integer' } } },
				}),
			),
		}),
		async 'tools/call'() {
			const { rows = [], result, hangs } = state();
			if (hangs) await new Promise(() => {});
			return result ?? text(JSON.stringify(rows));
		},
		'resources/list': () => ({ resources: [{ uri: URI, name: 'Status' }] }),
		'resources/read'({ uri }) {
			const { status = 'first', blob, restless } = state();
			if (uri !== URI || status === null) throw rpcError(-32602, `Resource ${uri} not found`);
			reads++;
			const body = blob
				? { blob, mimeType: 'image/png' }
				: { text: restless ? `${reads}` : status };
			return { contents: [{ uri, ...body, _meta: { reads } }] };
		},
	};
	async function subscribe() {
		if (subscribing === 'refused') throw rpcError(-32601, 'Method not found');
		if (subscribing === 'ignored') await new Promise(() => {});
		return {};
	}

	return {
		info: { name: 'following', version: '1.0.0' },
		capabilities: { tools: { listChanged: announces }, resources: { subscribe: announces } },
		methods: Object.keys(handlers),
		announceTo: (server) => announces && !subscribing && listeners.add(server),
		async handle({ method, params = {} }) {
			if (method === 'resources/subscribe') return subscribe();
			if (!handlers[method]) throw rpcError(-32601, 'Method not found');
			return handlers[method](params);
		},
	};
}

module.exports = { URI, followingFixture };
