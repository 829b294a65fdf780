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
	placeOf,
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

const at = (url) => ({ kind: 'http', url });
const npx = (line, env = {}) => ({ kind: 'command', command: 'npx', args: line.split(' '), env });
const key = (letter) => `${letter}1`.repeat(15);

test.each([
	[true, at('https://a.test/mcp?api_key=1&db=x'), at('https://a.test/mcp?api_key=2&db=x')],
	[true, at(`https://a.test/s/${key('a')}/mcp`), at(`https://a.test/s/${key('b')}/mcp/`)],
	[true, npx('-y @a/b@1.2 --token t1'), npx('@a/b@latest --token t2 --verbose')],
	[true, npx('pg postgres://u:p1@db/shop'), npx('pg postgres://u:p2@db/shop')],
	[true, npx('git', { GIT_TOKEN: '1' }), npx('git', { GIT_TOKEN: '2', LOG_LEVEL: 'info' })],
	[false, at('https://a.test/mcp'), at('https://b.test/mcp')],
	[false, at('http://127.0.0.1:8001'), at('http://127.0.0.1:8002')],
	[false, at('https://a.test/mcp?project=x'), at('https://a.test/mcp?project=y')],
	[false, npx('pg postgres://u:p@db/shop'), npx('pg postgres://u:p@db/test')],
	[false, npx('db --file=a.db'), npx('db --file=b.db')],
	[false, npx('ssh ann@one.test'), npx('ssh ann@two.test')],
	[false, npx('git', { GITEA_URL: 'http://a' }), npx('git', { GITEA_URL: 'http://b' })],
])('the same server: %s, for %j and %j', (isSame, ...addresses) => {
	const [one, other] = addresses.map((address) => placeOf({ address }));

	expect(one === other).toBe(isSame);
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
