const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const fc = require('fast-check');
const { tempFolder } = require('../../../support/cleanup');
const { commandCredential } = require('../../../support/credentials');
const engine = require('../../../support/engine');
const { WIRES, startOddServer } = require('../../../support/oddServers');
const { isAlive, waitFor, waitUntilGone } = require('../../../support/processes');
const { chain, executeTool } = require('../../../support/workflows');
const { call, expectToWork, said } = require('./support');

function behindScript({ command, args }) {
	const file = path.join(tempFolder(), 'start.sh');
	fs.writeFileSync(file, `#!/bin/sh\ntrap '' TERM\n"$@"\nsleep 30\n`, { mode: 0o755 });
	return commandCredential(file, [command, ...args]);
}

/** A program of the working folder's own, so that npx downloads nothing. */
function behindNpx({ args: [main, ...args] }) {
	const cwd = tempFolder();
	const bin = path.join(cwd, 'node_modules/.bin');
	fs.mkdirSync(bin, { recursive: true });
	fs.writeFileSync(path.join(cwd, 'package.json'), '{}');
	fs.writeFileSync(
		path.join(bin, 'odd'),
		`#!/usr/bin/env node\nrequire(${JSON.stringify(main)});`,
		{ mode: 0o755 },
	);
	return commandCredential('npx', ['--offline', '--no', 'odd', ...args], { cwd });
}

const treeOf = (server) => [...server.pids(), ...server.events('child').map(({ child }) => child)];

describe('a server and its children, one detached, that all ignore SIGTERM', () => {
	test.each([
		['a shell script', behindScript],
		['npx', behindNpx],
	])('are gone five seconds after the run, behind %s', async (_, behind) => {
		const server = await startOddServer({ stubborn: true });
		expect(await call(behind(server.entry), 'wait', { ms: 500 })).toEqual(said('finished'));
		expect(treeOf(server)).toHaveLength(3);
		await waitUntilGone(treeOf(server), 5000);
	});

	test('are gone after a start that timed out', async () => {
		const server = await startOddServer(
			{ stubborn: true, startMs: 50_000 },
			{ startTimeout: 3000 },
		);
		expect((await call(server.credential, 'echo')).error).toContain('Start Timeout');
		expect(treeOf(server)).toHaveLength(3);
		await waitUntilGone(treeOf(server), 5000);
	});

	test('are gone after the server crashed', async () => {
		const server = await startOddServer({ stubborn: true });
		// A detached child is noticed within a second or two, and only while its parent lives.
		expect((await call(server.credential, 'crash', { ms: 3000 })).error).toContain(
			'exited with code 7',
		);
		expect(treeOf(server)).toHaveLength(3);
		await waitUntilGone(treeOf(server), 5000);
	});
});

describe('with the server killed at random points', () => {
	const CALLS_PER_WIRE = 40;
	const NAMED_CAUSE =
		/ended by the signal SIGKILL|connection to \S+ was lost|refused the connection/;
	/** The kill comes this long after the server has logged so many more requests. */
	const kills = fc.record({ requests: fc.nat(5), ms: fc.nat(15) });

	async function killLater(server, { requests, ms }, isOver) {
		const seen = server.events('request').length;
		while (!isOver() && server.events('request').length < seen + requests) await sleep(1);
		await sleep(ms);
		for (const pid of server.pids().slice(-1).filter(isAlive)) process.kill(pid, 'SIGKILL');
	}

	test.each(Object.keys(WIRES).map((name, seed) => [name, seed]))(
		`each of ${CALLS_PER_WIRE} calls over %s gives its result or a named cause, and none runs twice`,
		async (name, seed) => {
			const outcomes = new Set();
			for (const [code, kill] of fc
				.sample(fc.noBias(kills), { seed, numRuns: CALLS_PER_WIRE })
				.entries()) {
				const server = await startOddServer({ ...WIRES[name], thinkMs: 2 });
				let isOver = false;
				const killing = killLater(server, kill, () => isOver);
				const output = await call(server.credential, 'wait', { code: `${code}`, ms: 15 });
				isOver = true;
				await killing;

				const runs = server.runs().length;
				if (output.error) {
					expect(output.error).toMatch(NAMED_CAUSE);
					expect(runs).toBeLessThanOrEqual(output.error.includes('may have run') ? 1 : 0);
				} else {
					expect([output, runs]).toEqual([said('finished'), 1]);
				}
				outcomes.add(output.error ? 'cause' : 'result');
				await waitUntilGone(server.pids());
			}
			expect([...outcomes].sort()).toEqual(['cause', 'result']);
		},
		180_000,
	);

	test('the next item gets a new server', async () => {
		const server = await startOddServer();
		const step = executeTool('MCP', server.credential, 'wait', '={{ $json }}', {
			onError: 'continueRegularOutput',
		});
		const running = await engine.start(chain(step), { items: [{ ms: 50_000 }, { ms: 1 }] });
		await waitFor('the call', () => server.runs().length === 1);

		process.kill(server.pids()[0], 'SIGKILL');

		expect((await running.finished()).json('MCP')).toEqual([
			{ error: expect.stringContaining('may have run') },
			{ ...said('finished'), serverRestarted: expect.stringContaining('had stopped') },
		]);
		await expectToWork(server.credential);
	});
});
