// More tools for the fixture server, by which a test orders events without timing them.
const { existsSync } = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');
const { failure, object, text } = require('./tools');

const tools = [
	{
		name: 'gate',
		description: 'Waits until the file exists, then returns its process id or fails',
		inputSchema: object({ file: { type: 'string' }, fails: { type: 'boolean' } }),
		async run({ file, fails }, { signal }) {
			while (!existsSync(file)) await sleep(10, undefined, { signal });
			return fails ? failure('The gate refused') : text(process.pid);
		},
	},
	{
		name: 'second_try',
		description: 'Fails the first time that it is called in a session',
		inputSchema: object(),
		run: (_, { state }) =>
			(state.tries = (state.tries ?? 0) + 1) === 1 ? failure('Not yet') : text(state.tries),
	},
	{
		name: 'meet',
		description: 'Waits until `size` calls are open, and answers the last of them first',
		inputSchema: object({ size: { type: 'number' }, label: { type: 'string' } }),
		async run({ size, label }, { state, journal }) {
			state.open = (state.open ?? 0) + 1;
			journal.record('overlap', { open: state.open });
			await new Promise((resolve) => {
				(state.waiting ??= []).unshift(resolve);
				if (state.waiting.length === size) state.waiting.splice(0).forEach((wake) => wake());
			});
			state.open--;
			return text(label);
		},
	},
];

module.exports = { tools };
