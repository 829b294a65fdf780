const { SCRIPT_LIMITS, runInSandbox } = require('../../../nodes/agent/scripts/sandbox');
const { processState } = require('../../../nodes/util');

const never = new AbortController().signal;
const run = (code, host = {}, signal = never) => runInSandbox(code, host, signal);
const threads = () => process.report.getReport().workers.length;

const stated = { ...SCRIPT_LIMITS };
afterEach(() => Object.assign(SCRIPT_LIMITS, stated));

test('values cross in both directions unchanged', async () => {
	const data = JSON.parse('{"a":"nul \\u0000, half \\ud83d, 😀 é","__proto__":[1.5,null,1e21,""]}');
	const back = await run('return result("x")', { result: () => data });
	expect(JSON.stringify(back)).toBe(JSON.stringify(data));
});

test('what JSON would empty is kept, and what it would turn into null fails', async () => {
	expect(await run('return [new Map([["a", new Set([1])]]), 2n ** 64n] // done')).toEqual([
		{ a: [1] },
		'18446744073709551616',
	]);
	await expect(run('return { north: 1 + undefined }')).rejects.toThrow('at "north" is NaN');
	await expect(run('return [1].map(async (n) => n)')).rejects.toThrow('lacks its await');
});

test('a script has nothing of the host', async () => {
	const names = ['process', 'require', 'fetch', 'std', 'os', 'setTimeout', 'WebAssembly', 'ask'];
	const code = `
		const top = result.constructor('return this')();
		const imported = await import('node:fs').then(() => true, () => false);
		return { imported, found: ${JSON.stringify(names)}.filter((name) => name in top) };`;
	expect(await run(code)).toEqual({ imported: false, found: [] });
});

test.each([
	['const a = 1;\nreturn a.b.c;', /in line 2 \(return a\.b\.c;\): TypeError: .*'c'/],
	['const a = 1;\r\n\r\nconst b = ;', /in line 3 \(const b = ;\): SyntaxError/],
	['if (true) {', /in line 1 .*SyntaxError/],
	['\nresult("gone");', /in line 2 .*No such result/],
	['\n\nawait call("t", {});', /in line 3 .*Refused/],
	['const rows = result("a");\nconst result = 1;', /hides the function result\(\)/],
	['throw "plain"', /Error: "plain"/],
	['await new Promise(() => {})', /nothing will resolve/],
	['const f = (n) => f(n + 1) + 1;\nreturn f(0);', /in line 1 .*stack overflow/],
	['return JSON.parse("[".repeat(1e6))', /stack/],
	['let a = []; for (let i = 0; i < 300; i++) a = [a]; return a', /256 levels/],
	['return "x".repeat(16e6)', /16 million characters/],
	['const all = []; for (;;) all.push(new Uint8Array(1e7))', /more than 256 MB/],
	['const all = []; try { for (;;) all.push(new Uint8Array(1e7)) } catch { return 1 }', /256 MB/],
])('%j fails with its cause', async (code, message) => {
	const refuse = (words) => () => Promise.reject(new Error(words));
	const host = { result: refuse('No such result'), call: refuse('Refused') };
	await expect(run(code, host)).rejects.toThrow(message);
});

test.each([
	'for (;;) {}',
	'for (;;) await null',
	'for (;;) try { result(Math.random()) } catch {}',
	'/^(a+)+$/.test("a".repeat(50) + "b")',
])('%j is stopped in time', async (code) => {
	SCRIPT_LIMITS.computingMs = 500;
	await expect(run(code, { result: () => 1 })).rejects.toThrow('computed for more than 0.5 s');
});

test('the time that a call takes is not counted', async () => {
	SCRIPT_LIMITS.computingMs = 3000;
	const call = () => new Promise((resolve) => setTimeout(resolve, 3100, 'late'));
	expect(await run('return await call("slow")', { call })).toBe('late');
});

test('scripts take turns, and a stop ends those that run and those that wait', async () => {
	const stop = new AbortController();
	const printed = [];
	const full = new Promise((resolve) => {
		printed.add = (line) => printed.push(line) === SCRIPT_LIMITS.atOnce && resolve();
	});
	const code = 'console.log("started"); for (;;) {}';
	const scripts = Array.from({ length: 20 }, () => run(code, { print: printed.add }, stop.signal));
	await full;
	SCRIPT_LIMITS.turnMs = 50;
	await expect(run('return 1')).rejects.toThrow('4 scripts at once');
	expect(threads()).toBe(4);

	stop.abort(new Error('Stopped'));

	const ends = await Promise.allSettled(scripts);
	expect(ends.map(({ reason }) => reason.message)).toEqual(Array(20).fill('Stopped'));
	expect([printed.length, threads(), processState().scripts.size]).toEqual([4, 0, 0]);
});
