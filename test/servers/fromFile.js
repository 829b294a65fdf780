// A stdio server that offers the tools in a JSON file, and answers a call with what it was sent.
const fs = require('node:fs');
const { Server } = require('@modelcontextprotocol/sdk/server/index.js');
const { StdioServerTransport } = require('@modelcontextprotocol/sdk/server/stdio.js');
const {
	CallToolRequestSchema,
	ListToolsRequestSchema,
} = require('@modelcontextprotocol/sdk/types.js');

const readTools = () =>
	JSON.parse(fs.readFileSync(process.argv[2], 'utf8')).map(({ server, ...tool }) => tool);

const server = new Server({ name: 'from-file', version: '1.0.0' }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: readTools() }));
server.setRequestHandler(CallToolRequestSchema, ({ params }) => ({
	content: [{ type: 'text', text: JSON.stringify({ ran: params.name, with: params.arguments }) }],
}));
server.connect(new StdioServerTransport());
