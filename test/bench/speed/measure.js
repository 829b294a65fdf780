const { setTimeout: sleep } = require('node:timers/promises');
const { waitFor } = require('../../support/processes');
const { chain } = require('../../support/workflows');

/** For the side before to end its server, and for n8n to finish saving that execution. */
const REST_MS = 250;

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

const medianOf = (samples, key) => median(samples.map((sample) => sample[key]));

const ms = (value) =>
	`${value < 10 ? value.toFixed(1) : Math.round(value).toLocaleString('en')} ms`;
const times = (value) => `${value.toFixed(value < 20 ? 1 : 0)}×`;

/** Runs the sides in turn, so that a change in the machine's load meets them all. */
async function inTurn(sides, { rounds, warmUps = 0 }) {
	const samples = sides.map(() => []);
	for (let round = -warmUps; round < rounds; round++) {
		for (const [index, side] of sides.entries()) {
			const sample = await side();
			if (round >= 0) samples[index].push(sample);
		}
	}
	return samples;
}

const textsOf = (calls) => calls.map(({ arguments: { n, message } }) => message ?? `item ${n}`);

/** Gives a function that runs the step behind a webhook, checks its output, and gives both times. */
async function timedStep(n8n, step, { items, sdk, texts = textsOf(sdk.calls) }) {
	const post = await n8n.asFunction(chain(step));
	const expected = texts.join();
	return async () => {
		await sleep(REST_MS);
		const started = performance.now();
		const output = await post(items);
		const roundTrip = performance.now() - started;

		const text = JSON.stringify(output);
		if (text.match(/item \d+/g)?.join() !== expected) {
			throw new Error(`${step.type} gave a wrong output: ${text.slice(0, 500)}`);
		}
		const latest = async () => (await n8n.rest('GET', 'executions?limit=1')).results[0];
		const { id } = await waitFor('the execution to be saved', latest);
		const { Input, Work } = (await n8n.waitForExecution(id)).runData;
		// An agent runs once for each turn, and only some of its runs are recorded.
		const endOf = (runs) => runs.at(-1).startTime + runs.at(-1).executionTime;
		return { node: endOf(Work) - endOf(Input), roundTrip };
	};
}

function markdownTable(head, rows) {
	const rule = head.map((_, column) => (column === 0 ? '---' : '---:'));
	return [head, rule, ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

module.exports = { inTurn, markdownTable, median, medianOf, ms, timedStep, times };
