// Runs a model's JavaScript in a thread of its own, within limits, and answers what it asks for.
import { on } from 'node:events';
import { MessageChannel, Worker } from 'node:worker_threads';
import {
	Fault,
	LIMITS,
	cancelled,
	messageOf,
	nestsDeeperThan,
	processState,
	screenJson,
	shorten,
	waitAtMost,
} from '../../util';
import type { WorkerInput, WorkerMessage } from './worker';

/** docs/reference.md states each of these, under Limits. */
export const SCRIPT_LIMITS = {
	/** The time that its tool calls take is not counted. */
	computingMs: 10_000,
	memoryBytes: 256 * 2 ** 20,
	outputCharacters: 16_000_000,
	printedCharacters: 4000,
	/** In the process. Others wait for their turn. */
	atOnce: 4,
	turnMs: 120_000,
};

declare global {
	interface McpToolkitState {
		/** The ends of the scripts that are running. */
		scripts?: Set<Promise<unknown>>;
	}
}

/** What a script can ask for, one thing at a time. A failure becomes an exception in the script. */
export type ScriptHost = Record<
	'result' | 'saveFile' | 'call' | 'print',
	(first: unknown, second: unknown) => unknown
>;

function overLimit(what: string): Fault {
	return new Fault('limit', `The script was stopped, as it ${what}`);
}

function failure(code: string, message: string, line?: number): Fault {
	const lines = code.split('\n');
	// An unclosed bracket shows only after the last line.
	const at = line && Math.min(line, lines.length);
	const where = at ? ` in line ${at} (${shorten(lines[at - 1].trim(), 100)})` : '';
	const hidden = /^ReferenceError: (result|call) is not initialized$/.exec(message)?.[1];
	const hint = hidden ? `. Your variable hides the function ${hidden}(), so rename it` : '';
	return new Fault('invalid-arguments', `The script failed${where}: ${message}${hint}`);
}

function readJson(json: string): unknown {
	const value: unknown = JSON.parse(screenJson(json));
	if (!nestsDeeperThan(value, LIMITS.nesting)) return value;
	throw new Fault('limit', `The script's data nests more than ${LIMITS.nesting} levels deep.`);
}

async function answer(host: ScriptHost, json: string): Promise<string> {
	try {
		const [name, first, second] = [readJson(json)].flat();
		const [, serve] = Object.entries(host).find(([key]) => key === name) ?? [];
		return JSON.stringify({ value: await serve?.(first, second) });
	} catch (error) {
		return JSON.stringify({ error: messageOf(error) });
	}
}

/** Gives the function that stops it, which tells how many milliseconds were left. */
function countDown(ms: number, onEnd: () => void): () => number {
	const endsAt = performance.now() + ms;
	const timer = setTimeout(onEnd, ms);
	return () => {
		clearTimeout(timer);
		return Math.max(0, endsAt - performance.now());
	};
}

async function runInThread(code: string, host: ScriptHost, stop: AbortSignal): Promise<unknown> {
	const { port1: port, port2 } = new MessageChannel();
	const answered = new Int32Array(new SharedArrayBuffer(4));
	const worker = new Worker(require.resolve('./scriptWorker.js'), {
		workerData: { code, limits: SCRIPT_LIMITS, port: port2, answered } satisfies WorkerInput,
		transferList: [port2],
		env: {},
		execArgv: [],
		// QuickJS must reach the end of its own stack first, to name the line.
		resourceLimits: { stackSizeMb: 32 },
	});
	const broken = new AbortController();
	const signal = AbortSignal.any([stop, broken.signal]);
	worker.on('error', (error) => broken.abort(error));
	const timeOut = (): void => {
		const seconds = SCRIPT_LIMITS.computingMs / 1000;
		const advice = 'Look for an endless loop or a slow regular expression, and join with a Map.';
		broken.abort(overLimit(`computed for more than ${seconds} s. ${advice}`));
	};
	let stopClock = countDown(SCRIPT_LIMITS.computingMs, timeOut);
	const call: ScriptHost['call'] = async (tool, args) => {
		const leftMs = stopClock();
		try {
			return await host.call(tool, args);
		} finally {
			stopClock = countDown(leftMs, timeOut);
		}
	};
	try {
		for await (const [data] of on(port, 'message', { signal })) {
			const message: WorkerMessage = data;
			if (message.kind === 'returned') return message.json && readJson(message.json);
			if (message.kind === 'threw') throw failure(code, message.message, message.line);
			if (message.kind === 'out of memory') break;
			const reply = await answer({ ...host, call }, message.json);
			signal.throwIfAborted();
			port.postMessage(reply);
			Atomics.store(answered, 0, 1);
			Atomics.notify(answered, 0);
		}
		const megabytes = SCRIPT_LIMITS.memoryBytes / 2 ** 20;
		throw overLimit(`needed more than ${megabytes} MB of memory. Work on less data at a time.`);
	} catch (error) {
		throw signal.aborted ? signal.reason : error;
	} finally {
		stopClock();
		port.close();
		await worker.terminate();
	}
}

/** What the code, the body of an async function, returns. The signal ends it, with its reason. */
export async function runInSandbox(
	code: string,
	host: ScriptHost,
	signal: AbortSignal,
): Promise<unknown> {
	const running = (processState().scripts ??= new Set());
	const giveUpAt = performance.now() + SCRIPT_LIMITS.turnMs;
	while (running.size >= SCRIPT_LIMITS.atOnce) {
		const left = giveUpAt - performance.now();
		if (left <= 0) {
			throw new Fault(
				'limit',
				`The script was not run, because n8n runs ${SCRIPT_LIMITS.atOnce} scripts at once and its turn did not come in ${SCRIPT_LIMITS.turnMs / 1000} s. Try again.`,
			);
		}
		await waitAtMost(left, Promise.race(running), signal);
	}
	if (signal.aborted) throw cancelled();
	const end: Promise<unknown> = runInThread(code, host, signal).finally(() => running.delete(end));
	running.add(end);
	return await end;
}
