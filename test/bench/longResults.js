// `npm run bench:results`: n8n's heap over 500 agent runs that each keep a result of 2 MB.
const { freePort } = require('../../scripts/lib/background');
const { runScript, step } = require('../../scripts/lib/run');
const { cleanUp } = require('../support/cleanup');
const { call, startModel } = require('../support/model');
const { startN8n } = require('../support/n8n');
const { waitFor } = require('../support/processes');
const { startServer } = require('../support/servers');
const { AGENT_VERSIONS, agent, chain, mcpToolkit } = require('../support/workflows');

const WARM_UP = 20;
const BATCHES = 5;
const BATCH_SIZE = Number(process.env.RUNS ?? 500) / BATCHES;
const AT_ONCE = 4;
const RESULT_BYTES = 2e6;
/** One result in a hundred that stayed would show. n8n's own heap wanders by a few megabytes. */
const MOST_KEPT = 0.01;

async function measure() {
	const port = await freePort();
	const n8n = await step('Building the package and starting n8n', () =>
		startN8n({
			env: { SOAK_PROBE_PORT: `${port}` },
			nodeFlags: ['--expose-gc', '-r', require.resolve('./soak/probe')],
		}),
	);
	const probe = async () => (await fetch(`http://127.0.0.1:${port}`)).json();
	const { credential } = await startServer({
		transport: 'http',
		tools: require.resolve('../servers/modelTools'),
		fields: { reuse: 'shared' },
	});
	const secretIn = ({ body }) => /run-\d+/.exec(JSON.stringify(body.messages[0]))[0];
	const model = await startModel([
		(request) => call('Kit_get_log', { secret: secretIn(request) }),
		({ results }) =>
			call('Kit_read_result', { result_id: /n8n-result:\w+/.exec(results[0])[0], search: 'FATAL' }),
		({ results }) => /run-\d+/.exec(results[1])?.[0] ?? results[1],
	]);
	const tools = [mcpToolkit('Kit', credential, { options: { maxResultTokens: 500 } })];
	const parameters = { text: '={{ $json.secret }}' };
	const workflows = [];
	for (const version of AGENT_VERSIONS)
		workflows.push(
			await n8n.asFunction(chain(agent('Agent', { version, model, tools, parameters }))),
		);

	let started = 0;
	async function heapAfter(runs) {
		const last = started + runs;
		const work = async () => {
			while (started < last) {
				const secret = `run-${++started}`;
				const [{ output }] = await workflows[started % workflows.length]([{ secret }]);
				if (output !== secret) throw new Error(`${secret} read another result: ${output}`);
				model.requests.length = 0;
			}
		};
		await Promise.all(Array.from({ length: AT_ONCE }, work));
		await waitFor('the executions to end', async () => (await probe()).runs === 0);
		const { heap, external } = await probe();
		return heap + external;
	}

	const heaps = [await step('Warming up', () => heapAfter(WARM_UP))];
	for (let batch = 1; batch <= BATCHES; batch++)
		heaps.push(await step(`Batch ${batch} of ${BATCHES}`, () => heapAfter(BATCH_SIZE)));

	const runs = BATCHES * BATCH_SIZE;
	const kept = (heaps.at(-1) - heaps[0]) / (runs * RESULT_BYTES);
	const megabytes = heaps.map((bytes) => (bytes / 1e6).toFixed(1)).join(', ');
	console.log(`n8n's heap and buffers, before and after each batch: ${megabytes} MB.`);
	console.log(`Over ${runs} runs they grew by ${(kept * 100).toFixed(2)}% of the results' size.`);
	if (kept > MOST_KEPT) throw new Error('Results stay in memory.');
}

runScript(() => measure().finally(cleanUp));
