const { randomUUID } = require('node:crypto');
const { setTimeout: sleep } = require('node:timers/promises');
const { object, text } = require('../../servers/tools');

const tools = [
	{
		name: 'reply',
		description: 'Returns the label and what this session has seen, or kills its server',
		inputSchema: object({
			label: { type: 'string' },
			owner: { type: 'string' },
			ms: { type: 'number' },
			dies: { type: 'boolean' },
		}),
		async run({ label, owner, ms, dies }, { state }) {
			const session = (state.session ??= randomUUID());
			const firstOwner = (state.owner ??= owner);
			await sleep(ms);
			if (dies) process.kill(process.pid, 'SIGKILL');
			return text(
				JSON.stringify({ label, session, firstOwner, startedAt: performance.timeOrigin }),
			);
		},
	},
];

module.exports = { tools };
