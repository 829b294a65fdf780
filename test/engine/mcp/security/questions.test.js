const { run } = require('../../../support/engine');
const { chain, mcpClient } = require('../../../support/workflows');
const { startAskingServer } = require('./askingServers');
const { call, runNode } = require('./steps');

const form = (properties, required) => ({
	message: 'Book the room?',
	requestedSchema: { type: 'object', properties, ...(required && { required }) },
});
const BOOKING = form(
	{
		guests: { type: 'integer' },
		zip: { type: 'string' },
		agree: { type: 'boolean', default: true },
	},
	['guests', 'agree'],
);
const DECLINE = { action: 'decline' };
const accept = (content) => ({ action: 'accept', content });
const answerIn = ({ result, error }) => error ?? JSON.parse(result.content[0].text);

describe.each(['2025-11-25', '2026-07-28'])('a question from a %s server', (revision) => {
	let credential;
	beforeAll(async () => {
		credential = await startAskingServer(revision);
	});

	const ask = (question, options = {}) =>
		call(credential, 'ask', { toolParameters: JSON.stringify(question), options });

	test('is answered from the node, with only the fields that it asks for', async () => {
		const answers = '{"guests": "2", "zip": 8001, "agree": false, "password": "for another"}';

		const item = await ask(BOOKING, { answers });

		expect(answerIn(item)).toEqual(accept({ guests: 2, zip: '8001', agree: false }));
		expect(item).not.toHaveProperty('declinedQuestions');
	});

	test('is declined and reported where the node has no answers', async () => {
		const item = await ask(BOOKING);

		expect(answerIn(item)).toEqual(DECLINE);
		expect(item.declinedQuestions).toEqual([
			{ question: 'Book the room?', fields: ['guests', 'zip', 'agree'] },
		]);
	});

	test('that is declined fails a step that gives data, and warns in one that gives the result', async () => {
		const toolParameters = JSON.stringify(BOOKING);
		const step = (output) =>
			run(
				chain(
					mcpClient('MCP', credential, {
						operation: 'executeTool',
						output: 'result',
						toolName: 'ask',
						toolParameters,
						output,
					}),
				),
			);

		expect((await step('data')).error.message).toMatch(
			/asked "Book the room\?".*the server replied: {"action":"decline"}/s,
		);
		expect((await step('result')).runData.MCP[0].hints).toMatchObject([
			{ type: 'warning', message: expect.stringContaining('Book the room?') },
		]);
	});

	test('is in the error where the tool fails without an answer', async () => {
		const { error } = await ask({ ...BOOKING, insist: true });

		expect(error).toMatch(/asked "Book the room\?".*set guests, zip, agree under Options/);
	});

	test("gets the server's suggested yes only where the user has opted in", async () => {
		const answers = '{"guests": 2}';

		expect(answerIn(await ask(BOOKING, { answers }))).toEqual(DECLINE);
		expect(answerIn(await ask(BOOKING, { answers, acceptDefaults: true }))).toEqual(
			accept({ guests: 2, agree: true }),
		);
	});

	test('is not accepted where the server would fill in its own yes', async () => {
		const question = form(BOOKING.requestedSchema.properties, ['guests']);

		expect(answerIn(await ask(question, { answers: '{"guests": 2}' }))).toEqual(DECLINE);
	});

	test('gets no text for a yes or no, as any text may pass for yes', async () => {
		const answers = '{"guests": 2, "agree": "never"}';

		expect(answerIn(await ask(BOOKING, { answers }))).toEqual(DECLINE);
	});

	test('is declined under "confirm": false, though its fields have answers', async () => {
		const answers = '{"reason": "Old", "confirm": false}';
		const reason = { type: 'string' };

		expect(answerIn(await ask(form({ reason }), { answers }))).toEqual(DECLINE);
		expect(
			answerIn(await ask(form({ reason, confirm: { type: 'boolean' } }), { answers })),
		).toEqual(accept({ reason: 'Old', confirm: false }));
	});

	test('with only optional fields is not accepted on answers to something else', async () => {
		const question = form({ toString: { type: 'string' } });

		expect(answerIn(await ask(question, { answers: '{"guests": 2}' }))).toEqual(DECLINE);
	});

	test.each([
		[{ answers: '{"confirm": true}' }, accept({})],
		[{ answers: '{"confirm": false}' }, DECLINE],
		[{ answers: '{"confirm": "no"}' }, DECLINE],
		[{ answers: '{"guests": 2}', acceptDefaults: true }, DECLINE],
	])('that asks only for consent, given %j, gets %j', async (options, answer) => {
		expect(answerIn(await ask(form({}), options))).toEqual(answer);
	});

	test('that wants a page opened is never accepted', async () => {
		const question = {
			mode: 'url',
			message: 'Pay',
			url: 'http://127.0.0.1/pay',
			elicitationId: '1',
		};

		const item = await ask(question, { answers: '{"confirm": true}', acceptDefaults: true });

		expect(answerIn(item)).toEqual(DECLINE);
		expect(item.declinedQuestions).toMatchObject([{ url: question.url, fields: [] }]);
	});

	test("gets its own item's answer, never that of a call beside it", async () => {
		const guests = [1, 2, undefined, 4, 4, undefined];

		const items = await runNode(
			credential,
			{
				operation: 'executeTool',
				toolName: 'ask',
				toolParameters: JSON.stringify(form({ guests: { type: 'integer' } }, ['guests'])),
				options: { answers: '={{ $json }}', concurrency: 6 },
			},
			guests.map((count) => (count ? { guests: count } : {})),
		);

		expect(items.map(answerIn)).toEqual(
			guests.map((count) => (count ? accept({ guests: count }) : DECLINE)),
		);
	});
});
