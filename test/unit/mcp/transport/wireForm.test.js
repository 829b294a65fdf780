const { Readable } = require('node:stream');
const fc = require('fast-check');
const { parseJson } = require('../../../../nodes/util/json');
const { LongNumber } = require('../../../../nodes/util/longNumber');
const { readEvents, readWhole } = require('../../../../nodes/mcp/transport/http/httpBody');
const { GatheredBytes } = require('../../../../nodes/mcp/transport/gatheredBytes');
const { fromWire, toWire } = require('../../../../nodes/mcp/transport/wireForm');

const LONG = 'A'.repeat(2 ** 20);
/** A failure would print megabytes. */
const brief = (value) => JSON.stringify(value)?.replaceAll(LONG, '<long>');

test('long texts are written and read as JSON itself does, wherever they stand', () => {
	const edge = fc.constantFrom('', '', '"', '\\', '\n', 'ä😀', '":');
	const long = fc.tuple(edge, edge).map((edges) => edges.join(LONG));
	const key = fc.oneof(fc.constantFrom('__proto__', '1'), long);
	fc.assert(
		fc.property(long, long, key, (first, second, name) => {
			const others = [new Date(0), LongNumber.from('7310582946120573441'), undefined];
			const message = { list: [first, ...others], [name]: second, none: undefined };
			const json = JSON.stringify(message).replace('"7310582946120573441"', '7310582946120573441');

			expect(String(toWire(message, '\n')) === `${json}\n`).toBe(true);
			expect(brief(fromWire(json))).toBe(brief(JSON.parse(json)));
		}),
		{ seed: 1, numRuns: 15, endOnFailure: true },
	);
});

test('a character that a slice cuts in two arrives whole', () => {
	const text = `a${'😀'.repeat(2 ** 19)}`;

	expect(JSON.parse(toWire({ text })).text === text).toBe(true);
});

test.each([
	['alone', `"${LONG}"`],
	['that never ends', `{"a":"${LONG}`],
	['with a bare line break', `{"a":"${LONG}\n"}`],
	['whose key comes again', `{"a":"${LONG}","a":1}`],
])('a long text %s is read as JSON.parse reads it', (_, json) => {
	expect(brief(fromWire(json))).toBe(brief(parseJson(json)));
});

test('large messages in a row come whole from chunks that cut their characters', async () => {
	const texts = ['€'.repeat(500_000), 'short', 'ä'.repeat(700_000)];
	function* chunksOf(text) {
		const bytes = Buffer.from(text);
		for (let at = 0; at < bytes.length; at += 65_537) yield bytes.subarray(at, at + 65_537);
	}
	const read = [];
	const bytes = new GatheredBytes();

	for (const chunk of chunksOf(`${texts.join('\n')}\n`))
		for (const line of bytes.takeLines(chunk)) read.push(line.trimEnd());
	const events = texts.map((text) => `data: ${text}\n\n`).join('');
	await readEvents(chunksOf(`\uFEFF${events}`), ({ data }) => read.push(data));
	read.push(await readWhole(Readable.from(chunksOf(`\uFEFF${texts[0]}`))));

	expect(read.map((text) => texts.indexOf(text))).toEqual([0, 1, 2, 0, 1, 2, 0]);
});
