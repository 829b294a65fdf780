const fc = require('fast-check');
const { parseJsonKeepingDigits } = require('../../../../nodes/util/jsonText');
const { LongNumber } = require('../../../../nodes/util/longNumber');
const { readEvents } = require('../../../../nodes/mcp/transport/http/httpBody');
const { OpenRequests } = require('../../../../nodes/mcp/transport/openRequests');
const { readMessages } = require('../../../../nodes/mcp/transport/readMessage');
const { toWire } = require('../../../../nodes/mcp/transport/wireForm');

const DIGITS = '7310582946120573441';
const reply = (result) => `{"jsonrpc":"2.0","id":1,"result":${result}}`;

test('only a long number goes bare, and comes back as its digits, whatever text is around it', () => {
	const piece = fc.constantFrom(DIGITS, '"', '\\', ':', ',', ' ', '[', '$1');
	const text = fc.array(piece).map((pieces) => pieces.join(''));
	fc.assert(
		fc.property(text, text, fc.jsonValue(), (key, words, other) => {
			const around = (number) => [{ [key]: words }, number, words, String(JSON.stringify(other))];
			const wire = String(toWire(around(LongNumber.from(DIGITS))));

			expect(JSON.parse(wire)).toEqual(around(Number(DIGITS)));
			expect(parseJsonKeepingDigits(wire)).toEqual(around(DIGITS));
		}),
		{ seed: 1 },
	);
});

test('what is no long whole number never becomes one', () => {
	const texts = ['12', '9007199254740992', `0${DIGITS}`, `${DIGITS}.5`, `${DIGITS},"admin":1`];

	expect(texts.map(LongNumber.from)).toEqual(texts.map(() => undefined));
});

test('25 million objects and 6 million numbers are refused; a big table and a long text pass', () => {
	const row = JSON.stringify(
		Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`c${n}`, n])),
	);
	const read = (value) => readMessages(reply(`{"value":${value}}`))[0].result.value.length;

	expect(() => read(`[${'{},'.repeat(25_000_000)}{}]`)).toThrow('limit of 5 million values');
	expect(() => read(`[${'0,'.repeat(6_000_000)}0]`)).toThrow('limit of 5 million values');
	expect(read(`[${Array(100_000).fill(row)}]`)).toBe(100_000);
	expect(read(`"${'{},a,'.repeat(10_000_000)}"`)).toBe(50_000_000);
});

test('an odd reply is read wherever its stream is cut into chunks', async () => {
	const odd =
		'{"jsonrpc": "2.0", "id": 1, "result": {"t": "São\u2028😀", "_meta": null}, "error": null}';
	const ends = fc.constantFrom('\n', '\r\n', '\r');
	await fc.assert(
		fc.asyncProperty(ends, fc.integer({ min: 1, max: 150 }), async (end, size) => {
			const stream = Buffer.from([': a comment', 'id: 7', `data:${odd}`, '', ':', ''].join(end));
			const chunks = [];
			for (let at = 0; at < stream.length; at += size) chunks.push(stream.subarray(at, at + size));
			const messages = [];

			await readEvents(chunks, ({ data }) => messages.push(...readMessages(data)));

			expect(messages).toEqual([{ jsonrpc: '2.0', id: 1, result: { t: 'São\u2028😀' } }]);
		}),
		{ seed: 1 },
	);
});

test.each([
	['one call', [{ id: 1 }], 1],
	['two calls', [{ id: 1 }, { id: 2 }], undefined],
	['a notice and a call', [{}, { id: 1 }], undefined],
])('an error without an id is given only to a sole request: %s', (_, sent, id) => {
	const requests = new OpenRequests();
	for (const message of sent) requests.noteSent({ method: 'any', ...message });

	expect(requests.address({ error: { code: -32600 } })?.id).toBe(id);
});
