const fc = require('fast-check');
const { readFrom, searchIn } = require('../../../nodes/agent/longText');
const { padded, paddedText, withoutPadding } = require('../../../nodes/n8n/workarounds/tokenCount');
const { STORE_LIMITS, ResultStore } = require('../../../nodes/agent/resultStore');

const SEEDED = { seed: 7, numRuns: 100 };
const owner = { agent: 'Agent', run: 0, item: 0 };

describe('reading on', () => {
	const awkward = fc.string({
		unit: fc.constantFrom('a', '"', '\n', '\x01', '漢', '😀'),
		size: 'large',
	});

	test('gives every character once, in pieces that fit as JSON', () => {
		fc.assert(
			fc.property(awkward, (rest) => {
				const text = `a${rest}`;
				let read = '';
				for (let offset = 0; !Number.isNaN(offset);) {
					const [, piece, next] = /^(.*)\n\[Characters [^\]]*?(?:offset (\d+)\.|end\.)\]$/s.exec(
						readFrom(text, offset, 20),
					);
					expect(JSON.stringify(piece).length).toBeLessThanOrEqual(82);
					expect(piece.isWellFormed()).toBe(true);
					read += piece;
					offset = Number(next);
				}
				expect(read).toBe(text);
			}),
			SEEDED,
		);
	});

	test.each(['a.b', '(1+', '[x]\\', 'ÜBER', '😀'])('a search takes %s as plain text', (words) => {
		const text = `axb\n${'-'.repeat(900)}\nhere ${words.toLowerCase()} stands`;

		expect(searchIn(text, words, 0, 2000)).toMatch(/^\[1 match .*here .* stands$/s);
	});
});

describe('the results that are kept', () => {
	const third = 'x'.repeat(STORE_LIMITS.execution / 3);
	const stored = { shown: third, texts: [third] };
	const name = 'n8n-result:1';
	const stops = [];
	/** `stop` ends the execution. */
	function storeOf(id, stop = new AbortController()) {
		const notes = {};
		const context = {
			getNode: () => ({ name: 'Kit' }),
			getContext: () => notes,
			getExecutionId: () => id,
			getExecutionCancelSignal: () => stop.signal,
		};
		stops.push(stop);
		return new ResultStore(context, owner);
	}
	afterEach(() => stops.splice(0).forEach((stop) => stop.abort()));

	test('past the limit of an execution, the one used longest ago is dropped, and the model is told', () => {
		const results = storeOf('one');

		const [first, second] = [results.add(stored), results.add(stored)];
		results.get(first);
		const last = results.add(stored);

		expect([first, last].map((name) => results.get(name).shown === third)).toEqual([true, true]);
		expect(() => results.get(second)).toThrow(/There is no result.*64 million characters/);
	});

	test('past the limit of the process, the execution that was used longest ago gives way', () => {
		const count = Math.floor(STORE_LIMITS.process / third.length);
		const stores = Array.from({ length: count }, (_, at) => {
			const store = storeOf(`execution ${at}`);
			store.add(stored, name);
			return store;
		});

		expect(() => stores[0].get(name)).toThrow('There is no result');
		expect(stores.slice(1).every((store) => store.get(name).shown === third)).toBe(true);
	});

	test('they end with their execution', () => {
		const stop = new AbortController();
		storeOf('one', stop).add({ shown: 'kept', texts: [] }, name);
		expect(storeOf('one').get(name).shown).toBe('kept');

		stop.abort();

		expect(() => storeOf('one').get(name)).toThrow('There is no result');
	});
});

describe('padding', () => {
	test.each([
		['letters', 'ACGT'.repeat(2000)],
		['Chinese', '天地玄黄'.repeat(500)],
		['many shorter runs', `${'ACGT'.repeat(50)} `.repeat(400)],
		['signs', '-='.repeat(4000)],
	])('follows a long run of %s, and leaves the text whole', (_, text) => {
		expect(paddedText(text)).toContain(' '.repeat(1000));
		expect(withoutPadding(paddedText(text))).toBe(text);
		expect(padded({ text })).toEqual({ text, padding: ' '.repeat(1000) });
	});

	test('is not added to ordinary text', () => {
		const text = 'An ordinary sentence about internationalisation. '.repeat(2000);

		expect(paddedText(text) === text).toBe(true);
	});
});
