// The floor: the official SDK with no n8n around it.
const { Client, StreamableHTTPClientTransport } = require('@modelcontextprotocol/client');
const { StdioClientTransport } = require('@modelcontextprotocol/client/stdio');

/** `target` is `{ url }` or `{ command, args }`. */
async function connect({ url, ...program }) {
	const client = new Client({ name: 'bench', version: '1.0.0' });
	await client.connect(
		url
			? new StreamableHTTPClientTransport(new URL(url))
			: new StdioClientTransport({ ...program, stderr: 'ignore', maxBufferSize: 2 ** 27 }),
	);
	return client;
}

async function timeCalls({ target, calls, concurrency = 1, isOpen }) {
	const open = isOpen && (await connect(target));
	if (open) await open.callTool(calls[0]);

	const started = performance.now();
	const client = open || (await connect(target));
	const waiting = calls.values();
	const work = async () => {
		for (const call of waiting) {
			if ((await client.callTool(call)).isError) throw new Error(`${call.name} failed`);
		}
	};
	await Promise.all(Array.from({ length: concurrency }, work));
	const ms = performance.now() - started;

	await client.close();
	return ms;
}

if (require.main === module)
	process.on('message', async (job) => process.send(await timeCalls(job)));

module.exports = { connect };
