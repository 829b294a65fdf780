// A tool is its definition and `run(args, { state, signal, notify, session, headers })`.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { setTimeout: sleep } = require('node:timers/promises');

const base64 = (bytes) => Buffer.from(bytes, 'latin1').toString('base64');
const MEDIA = {
	image: base64('\x89PNG\r\n\x1a\n\x00\xff picture'),
	audio: base64('RIFF\x00\xfe sound'),
	blob: base64('%PDF-1.7\n\x00\xfd document'),
};

const object = (properties = {}, required) => ({
	type: 'object',
	properties,
	...(required && { required }),
});
const text = (value) => ({ content: [{ type: 'text', text: String(value) }] });
const failure = (message) => ({ ...text(message), isError: true });

const tools = [
	{
		name: 'echo',
		description: 'Returns its arguments as JSON text',
		inputSchema: { ...object({ message: { type: 'string' } }), additionalProperties: true },
		annotations: { readOnlyHint: true },
		run: (args) => text(JSON.stringify(args)),
	},
	{
		name: 'add',
		description: 'Adds two numbers',
		inputSchema: object({ a: { type: 'number' }, b: { type: 'number' } }, ['a', 'b']),
		run: ({ a, b }) =>
			typeof a === 'number' && typeof b === 'number'
				? text(a + b)
				: failure('a and b must be numbers'),
	},
	{
		name: 'counter',
		description: 'Counts how often it has been called in this session',
		inputSchema: object(),
		run: (_, { state }) => text((state.count = (state.count ?? 0) + 1)),
	},
	{
		name: 'whoami',
		description: 'Reports the process, session, environment and headers, as JSON text',
		inputSchema: object(),
		run: (_, { session, headers }) => {
			const { pid, env } = process;
			return text(JSON.stringify({ pid, session, headers, env, cwd: process.cwd() }));
		},
	},
	{
		name: 'fail',
		description: 'Refuses, in the given words',
		inputSchema: object({ message: { type: 'string' } }),
		run: ({ message = 'The fixture refused' }) => failure(message),
	},
	{
		name: 'sleep',
		description: 'Waits, and reports progress at the given interval',
		inputSchema: object({ ms: { type: 'number' }, progressEveryMs: { type: 'number' } }, ['ms']),
		async run({ ms, progressEveryMs }, { signal, notify, progressToken }) {
			let progress = 0;
			const report = () =>
				notify({
					method: 'notifications/progress',
					params: { progressToken, progress: ++progress },
				});
			const wanted = progressEveryMs && progressToken !== undefined;
			const timer = wanted ? setInterval(report, progressEveryMs) : undefined;
			await sleep(ms, undefined, { signal }).finally(() => clearInterval(timer));
			return text(`Slept ${ms} ms`);
		},
	},
	{
		name: 'media',
		description: 'Returns text, an image, a sound and an embedded document',
		inputSchema: object(),
		run: () => ({
			content: [
				{ type: 'text', text: 'Three files' },
				{ type: 'image', mimeType: 'image/png', data: MEDIA.image },
				{ type: 'audio', mimeType: 'audio/wav', data: MEDIA.audio },
				{
					type: 'resource',
					resource: { uri: 'fixture://report.pdf', mimeType: 'application/pdf', blob: MEDIA.blob },
				},
			],
		}),
	},
	{
		name: 'structured',
		description: 'Returns the weather as structured content',
		inputSchema: {
			...object({ place: { $ref: '#/$defs/place' } }),
			$defs: { place: { oneOf: [{ type: 'string' }, object({ lat: { type: 'number' } })] } },
		},
		outputSchema: object({ celsius: { type: 'number' }, sky: { type: 'string' } }, ['celsius']),
		run: () => {
			const structuredContent = { celsius: 31, sky: 'clear' };
			return { ...text(JSON.stringify(structuredContent)), structuredContent };
		},
	},
	{
		name: 'start_child',
		description: 'Starts a process that ignores SIGTERM, as a browser might, and returns its pid',
		inputSchema: object(),
		async run(_, { journal }) {
			const program = `
				process.on('SIGTERM', () => {});
				setInterval(() => fs.existsSync(process.argv[1]) || process.exit(), 500);
				setTimeout(process.exit, 120_000);
				console.log('ready');`;
			const child = spawn(process.execPath, ['-e', program, journal.file], {
				stdio: ['ignore', 'pipe', 'ignore'],
			});
			await once(child.stdout, 'data');
			child.stdout.destroy();
			child.unref();
			journal.record('child', { child: child.pid });
			return text(child.pid);
		},
	},
];

module.exports = { MEDIA, failure, object, text, tools };
