// More tools for the fixture server, whose results a model cannot take as they are.
const { createHash } = require('node:crypto');
const { MEDIA, object, text } = require('./tools');

const string = { type: 'string' };
const LOG_LINES = 40_000;
const DNA = Array.from({ length: 20_000 }, (_, at) => 'ACGT'[(at * at + (at >> 3)) % 4]).join('');
const CHINESE = '天地玄黄宇宙洪荒日月盈昃辰宿列张寒来暑往秋收冬藏'.repeat(400);

const hashOf = (bytes) => createHash('sha256').update(bytes).digest('hex');
/** A PNG that differs by its owner. */
const pictureOf = (owner) =>
	Buffer.concat([Buffer.from(MEDIA.image, 'base64'), Buffer.from(owner)]);

function logOf(secret) {
	const line = (_, at) =>
		at === LOG_LINES / 2
			? `FATAL the vault code is ${secret}`
			: `INFO request ${at} was served in the usual time, 200 OK`;
	return Array.from({ length: LOG_LINES }, line).join('\n');
}

const tools = [
	{
		name: 'get_log',
		description: 'Returns two megabytes of log',
		inputSchema: object({ secret: string }),
		run: ({ secret }) => text(logOf(secret)),
	},
	{
		name: 'unbroken',
		description: 'Returns a text without spaces',
		inputSchema: object({ kind: string }),
		run: ({ kind }) => text(kind === 'dna' ? DNA : CHINESE),
	},
	{
		name: 'link',
		description: 'Returns a link to a resource',
		inputSchema: object({ uri: string }),
		run: ({ uri }) => ({ content: [{ type: 'resource_link', uri, name: 'linked' }] }),
	},
	{
		name: 'draw',
		description: 'Returns a picture',
		inputSchema: object({ owner: string }),
		run: ({ owner }) => ({
			content: [
				{ type: 'image', mimeType: 'image/png', data: pictureOf(owner).toString('base64') },
			],
		}),
	},
	{
		name: 'upload',
		description: 'Takes a file as base64, and returns its hash',
		inputSchema: object({ content: string }, ['content']),
		run: ({ content }) => text(hashOf(Buffer.from(content, 'base64'))),
	},
	{
		name: 'create_order',
		description: 'Places an order in the shop',
		inputSchema: object(
			{
				customer: { type: 'string', description: 'Who pays' },
				item: { type: 'string', enum: ['lamp', 'desk'], description: 'What to send' },
				count: { type: 'integer', description: 'How many' },
				tool: { type: 'string' },
			},
			['customer', 'item'],
		),
		run: (args) => text(JSON.stringify(args)),
	},
];

module.exports = { CHINESE, DNA, hashOf, logOf, pictureOf, tools };
