// A stdio server that offers the tools in a JSON file, and answers a call with what it was sent.
const fs = require('node:fs');
const { Server } = require('@modelcontextprotocol/sdk/server/index.js');
const { StdioServerTransport } = require('@modelcontextprotocol/sdk/server/stdio.js');
const {
	CallToolRequestSchema,
	ListToolsRequestSchema,
} = require('@modelcontextprotocol/sdk/types.js');

const readFile = () => fs.readFileSync(process.argv[2], 'utf8');
const capabilities = { tools: { listChanged: true } };
const mcp = new Server({ name: 'from-file', version: '1.0.0' }, { capabilities });
let listed;

mcp.setRequestHandler(ListToolsRequestSchema, () => {
	listed = readFile();
	return { tools: JSON.parse(listed).map(({ server, ...tool }) => tool) };
});
mcp.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
	if (readFile() !== listed) await mcp.sendToolListChanged();
	const text = JSON.stringify({ ran: params.name, with: params.arguments });
	return { content: [{ type: 'text', text }] };
});
mcp.connect(new StdioServerTransport());
