const { setTimeout: sleep } = require('node:timers/promises');
const { object, text } = require('../../servers/tools');

const tools = [
	{
		name: 'reply',
		description: 'Returns the label and the count of calls in this session, or kills its server',
		inputSchema: object({
			label: { type: 'string' },
			ms: { type: 'number' },
			dies: { type: 'boolean' },
		}),
		async run({ label, ms, dies }, { state }) {
			const count = (state.count = (state.count ?? 0) + 1);
			await sleep(ms);
			if (dies) process.kill(process.pid, 'SIGKILL');
			return text(JSON.stringify({ label, count }));
		},
	},
];

module.exports = { tools };
