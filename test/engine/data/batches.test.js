const { run, start } = require('../../support/engine');
const { waitFor } = require('../../support/processes');
const { httpStatus, rpcError, text } = require('../../support/scriptedServer');
const { startServer } = require('../../support/servers');
const { AUTO_MAP, callStep, startRateLimited, startWorkTool } = require('../../support/workTool');
const { chain } = require('../../support/workflows');

const properties = { n: { type: 'integer' } };
const numbered = (length) => Array.from({ length }, (_, n) => ({ n }));
const limited = (seconds) => httpStatus(429, seconds && { 'retry-after': seconds });
const failure = { ...text('Busy'), isError: true };

/** A node as the first release saved it. */
const oldStep = (server, options) =>
	server.step({ toolParameters: '={{ $json }}', options }, { typeVersion: 1 });

async function runBatch(answer, count, options, { methods, ...settings } = {}) {
	const server = await startWorkTool(answer, { properties, methods });
	const step = server.step({ ...AUTO_MAP, options }, settings);
	const execution = await run(chain(step), { items: numbered(count) });
	return { ...execution, sent: server.sent.map(({ n }) => n) };
}

/** Gives these answers in turn, and then none. */
const inTurn =
	(...answers) =>
	() =>
		answers.shift();

describe('HTTP 429', () => {
	test('holds up the whole batch of an old node too, and each item runs once', async () => {
		const server = await startRateLimited(30);
		const items = numbered(50);

		const { error, json } = await run(chain(oldStep(server, { concurrency: 16 })), { items });

		expect(error).toBeUndefined();
		expect(json('Call')).toEqual(items.map((item) => ({ result: text(item) })));
		expect(server.ran.toSorted((a, b) => a - b)).toEqual(items.map(({ n }) => n));
		expect(server.refused.length).toBeGreaterThan(0);
		expect(server.refused.length).toBeLessThanOrEqual(16);
	});

	test('is waited for at the handshake, the tool list and the call, with or without a time', async () => {
		const refuse = inTurn(undefined, limited(), limited('0'));
		const methods = { initialize: inTurn(limited('0')), 'tools/list': inTurn(limited('0')) };

		const { json, sent } = await runBatch((args) => refuse() ?? text(args), 3, {}, { methods });

		expect(json('Call')).toEqual(numbered(3));
		expect(sent).toEqual([0, 1, 1, 1, 2]);
	});

	test('past the limit of the wait, fails at once and sends no more', async () => {
		const answer = (args) => (args.n === 0 ? text(args) : limited('3600'));

		const { json, sent } = await runBatch(answer, 3, {}, { onError: 'continueRegularOutput' });

		const error = expect.stringMatching(/did not run.*3600 s.*300 s.*Max Wait for Rate Limit/);
		expect(json('Call')).toEqual([{ n: 0 }, { error }, { error }]);
		expect(sent).toEqual([0, 1]);
	});

	test("in a tool's own error is no reason to send it again", async () => {
		const answers = [{ ...text('HTTP 429'), isError: true }, rpcError(429)];

		const { sent } = await runBatch(
			inTurn(...answers),
			2,
			{},
			{ onError: 'continueRegularOutput' },
		);

		expect(sent).toEqual([0, 1]);
	});

	test("its wait ends with another item's failure", async () => {
		let refused;
		const refusal = new Promise((resolve) => (refused = resolve));
		const answer = ({ n }) => (n === 0 ? (refused(), limited('200')) : refusal.then(() => failure));

		const { error } = await runBatch(answer, 4, { concurrency: 2 });

		expect(error.message).toMatch(/Busy[^]*Failed: 1\. Did not run: 0, 2-3\./);
	});

	test('its wait is shown, and ends when the execution is stopped', async () => {
		const server = await startWorkTool(() => limited('200'));
		const shown = [];
		const sendDataToUI = (_, { messages }) => shown.push(...messages);
		const options = { mode: 'manual', additionalData: { sendDataToUI } };
		const execution = await start(chain(server.step()), options);
		await waitFor('the wait', () => shown.length > 0);

		await execution.stop();

		expect((await execution.finished()).status).toBe('canceled');
		expect(shown).toEqual(["Waiting 200 s for the server's rate limit. 0 of 1 items done"]);
		expect(server.sent).toHaveLength(1);
	});
});

test('Retries repeats only the item that failed, and never one that may have run', async () => {
	const once = inTurn(failure);
	const answers = [text, (args) => once() ?? text(args), () => httpStatus(502), () => failure];

	const { json, sent } = await runBatch(
		(args) => answers[args.n](args),
		4,
		{ retries: 2 },
		{ onError: 'continueRegularOutput' },
	);

	expect(sent).toEqual([0, 1, 1, 2, 3, 3, 3]);
	expect(json('Call')).toEqual([
		{ n: 0 },
		{ n: 1 },
		{ error: expect.stringContaining('may have run') },
		{ error: expect.stringMatching(/Busy[^]*tried 3 times/) },
	]);
});

describe('a wait that the server names in words', () => {
	const failing = (words) => () => ({ ...text(words), isError: true });

	test.each([
		['an error as JSON', failing({ retry_after: 1.2 })],
		["an error's data", () => rpcError(-32000, { retryAfterMs: 1200 })],
		[
			'the body of HTTP 429',
			() => ({ ...httpStatus(429), error: { message: 'Retry after 1.2 s' } }),
		],
	])('is kept, in %s', async (_, refuse) => {
		const answers = inTurn(refuse());
		const server = await startWorkTool(() => answers() ?? text('ok'));

		const { json } = await run(chain(server.step({ options: { retries: 1 } })));

		const [first, second] = server.received('tools/call');
		expect(json('Call')).toEqual([{ text: 'ok' }]);
		expect(second.at - first.at).toBeGreaterThanOrEqual(1190);
	});

	test.each([
		[0, /Retry after 2 hours\.$/],
		[3, /not tried again.*Max Wait for Rate Limit/],
	])('causes no further try, with %i Retries', async (retries, message) => {
		const { error, sent } = await runBatch(failing('Retry after 2 hours.'), 1, { retries });

		expect(error.message).toMatch(message);
		expect(sent).toEqual([0]);
	});
});

test('a batch that stops says which items ran', async () => {
	const odd = { 30: failure, 31: httpStatus(502) };
	let release;
	const allOpen = new Promise((resolve) => (release = resolve));
	const answer = async (args) => {
		if (args.n === 45) release();
		if (args.n >= 30) await allOpen;
		return odd[args.n] ?? text(args);
	};
	const { sent, ...server } = await startWorkTool(answer);

	const items = numbered(500);
	const { error } = await run(chain(oldStep(server, { concurrency: 16 })), { items });

	expect(error.context.itemIndex).toBe(30);
	expect(error.message).toContain(
		`${sent.length - 2} of 500 items ran (counted from 0). Ran: 0-29, 32-${sent.length - 1}. May have run: 31. Failed: 30. Did not run: ${sent.length}-499.`,
	);
});

test.each(['stopWorkflow', 'continueRegularOutput'])(
	'Retry On Fail repeats no item that has finished, with %s',
	async (onError) => {
		const first = inTurn(failure);
		const answer = (args) => (args.n === 0 && first()) || text(args);
		const settings = { retryOnFail: true, waitBetweenTries: 1, onError };

		const { json, sent } = await runBatch(answer, 3, { concurrency: 3 }, settings);

		expect(json('Call')).toEqual(numbered(3));
		expect(sent.toSorted()).toEqual([0, 0, 1, 2]);
	},
);

test("a tool's progress and a long batch's count are shown while the step runs", async () => {
	const { credential } = await startServer({ transport: 'http' });
	const shown = [];
	const sendDataToUI = (_, { messages }) => shown.push(...messages);
	const firstShown = async (toolParameters, count) => {
		const step = callStep(credential, 'sleep', { toolParameters });
		const options = { mode: 'manual', items: numbered(count), additionalData: { sendDataToUI } };
		const execution = await start(chain(step), options);
		await waitFor('a report', () => shown.length > 0);
		await execution.stop();
		expect((await execution.finished()).status).toBe('canceled');
		return shown.splice(0)[0];
	};

	expect(await firstShown({ ms: 60_000, progressEveryMs: 100 }, 1)).toMatch(/^Item 0: progress \d/);
	expect(await firstShown({ ms: 100 }, 600)).toMatch(/^\d+ of 600 items done$/);
});
