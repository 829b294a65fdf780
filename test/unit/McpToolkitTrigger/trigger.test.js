// Jest's clock does not reach node:timers/promises.
jest.mock('node:timers/promises', () => ({
	setTimeout: (ms) => new Promise((resolve) => setTimeout(resolve, Math.ceil(ms))),
}));

const { BackOff, Pace } = require('../../../nodes/mcp/follow/follower');
const { Fault } = require('../../../nodes/util/fault');
const {
	MOST_REMEMBERED,
	assertFewEnough,
	findUnseen,
} = require('../../../nodes/McpToolkitTrigger/memory');

test('past the limit, the ids that the tool has not given for the longest time are forgotten', () => {
	const rows = Array.from({ length: MOST_REMEMBERED }, (_, id) => ({ id }));
	const full = findUnseen(rows, 'id', '').seen;

	const { seen } = findUnseen([{ id: 0 }, { id: 'new' }], 'id', full);

	expect(seen).toHaveLength(full.length);
	expect(findUnseen([...rows.slice(0, 3), { id: 'new' }], 'id', seen).unseen).toEqual([{ id: 1 }]);
	expect(() => assertFewEnough(rows)).not.toThrow();
	expect(() => assertFewEnough([...rows, {}])).toThrow('can remember 100,000');
});

describe("on jest's clock", () => {
	beforeEach(() => jest.useFakeTimers());
	afterEach(() => jest.useRealTimers());

	/** The times of the looks, with a notice every 50 ms for `floodMs`. */
	async function looksIn(floodMs, { changes }) {
		const pace = new Pace();
		const stop = new AbortController();
		const start = performance.now();
		const looks = [];
		const looking = (async () => {
			for (;;) {
				await pace.due(stop.signal);
				looks.push(performance.now() - start);
				pace.beginReading();
				pace.endReading(changes);
			}
		})().catch(() => {});
		for (let ms = 0; ms < floodMs; ms += 50) {
			pace.notify();
			await jest.advanceTimersByTimeAsync(50);
		}
		await jest.advanceTimersByTimeAsync(60_000);
		stop.abort();
		await looking;
		expect(jest.getTimerCount()).toBe(0);
		return looks;
	}

	test('a burst of notices gives one look', async () => {
		expect(await looksIn(200, { changes: true })).toEqual([400]);
	});

	test('changes without end slow to two looks a minute, and the last is seen at once', async () => {
		const looks = await looksIn(100_000, { changes: true });

		expect(looks.map((ms) => Math.round(ms / 1000))).toEqual([1, 2, 4, 8, 16, 32, 62, 92, 100]);
	});

	test('notices without a change give one look a second', async () => {
		expect(await looksIn(10_000, { changes: false })).toHaveLength(11);
	});

	test('the delay doubles up to half a minute, and a steady connection resets it', () => {
		const backOff = new BackOff();
		const delays = Array.from({ length: 2000 }, () => backOff.noteFailure());
		expect([...new Set(delays)]).toEqual([250, 500, 1000, 2000, 4000, 8000, 16_000, 30_000]);

		backOff.noteSuccess();
		jest.advanceTimersByTime(60_000);

		expect(backOff.noteFailure()).toBe(250);
		expect(backOff.noteFailure(new Fault('http-status', '', 429, { retryAfterMs: 90_000 }))).toBe(
			90_000,
		);
	});

	test('a server that dies after each start is started ever more rarely', () => {
		const backOff = new BackOff();
		const delays = Array.from({ length: 60 }, () => {
			backOff.noteSuccess();
			return backOff.noteFailure();
		});

		expect(delays[19]).toBeLessThan(2000);
		expect(delays.at(-1)).toBe(30_000);
	});
});
