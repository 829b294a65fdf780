// The thread of one script. QuickJS has nothing of the host but `ask`, which carries JSON text to
// n8n's thread and blocks until that answers. The thread ends with the script, so nothing is disposed.
import { type MessagePort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import variant from '@jitl/quickjs-wasmfile-release-sync';
import {
	type QuickJSContext,
	type QuickJSHandle,
	newQuickJSWASMModuleFromVariant,
	newVariant,
} from 'quickjs-emscripten-core';

export interface WorkerInput {
	code: string;
	limits: { memoryBytes: number; outputCharacters: number; printedCharacters: number };
	port: MessagePort;
	/** n8n's thread sets its one number when an answer is on the port. */
	answered: Int32Array;
}

export type WorkerMessage =
	| { kind: 'ask'; json: string }
	| { kind: 'returned'; json?: string }
	| { kind: 'threw'; message: string; line?: number }
	| { kind: 'out of memory' };

/** Node has it, but TypeScript declares it only for browsers. */
declare const WebAssembly: {
	Memory: new (pages: { initial: number; maximum: number }) => { grow(pages: number): number };
};

const PAGE_BYTES = 65_536;
/** What the interpreter is built to start with. */
const FIRST_PAGES = 256;
/** About 5,000 nested calls. */
const STACK_BYTES = 2 ** 20;

const { code, limits, port, answered }: WorkerInput = workerData;

/** Runs inside QuickJS, before the script. It defines the script's functions, and gives `toJson`. */
const PRELUDE = `(ask) => {
	const { parse, stringify } = JSON;
	// JSON would silently turn these into {} or null.
	const plain = (key, value) => {
		if (typeof value === 'string') return value;
		if (typeof value === 'bigint') return String(value);
		if (value instanceof Map) return Object.fromEntries(value);
		if (value instanceof Set) return [...value];
		if (value instanceof Error) return String(value);
		const isLost = value instanceof Promise || (typeof value === 'number' && !isFinite(value));
		if (!isLost) return value;
		const what = value instanceof Promise ? 'a promise that lacks its await' : value;
		throw new TypeError((key ? 'The value at "' + key + '"' : 'The value') + ' is ' + what);
	};
	const toJson = (value) => {
		const json = stringify(value, plain);
		if (json === undefined || json.length <= ${limits.outputCharacters}) return json;
		throw new RangeError('A script can return, save or send ${limits.outputCharacters / 1e6} million characters at a time');
	};
	const request = (...parts) => {
		const { value, error } = parse(ask(toJson(parts)));
		if (error !== undefined) throw new Error(error);
		return value;
	};
	const results = new Map();
	globalThis.result = (name) => {
		if (!results.has(name)) results.set(name, request('result', name));
		return results.get(name);
	};
	globalThis.saveFile = (fileName, text) => request('saveFile', fileName, text);
	globalThis.call = async (tool, args) => request('call', tool, args);
	let room = ${limits.printedCharacters};
	const log = (...values) => {
		if (room <= 0) return;
		const line = values.map((one) => (typeof one === 'object' ? toJson(one) : String(one))).join(' ');
		request('print', line.length < room ? line : line.slice(0, room) + '…');
		room -= line.length + 1;
	};
	globalThis.console = { log, info: log, warn: log, error: log, debug: log };
	return toJson;
}`;

/** With its memory full, QuickJS may have no room for the error that would say so. */
class CappedMemory extends WebAssembly.Memory {
	isFull = false;

	override grow(pages: number): number {
		this.isFull = true;
		const before = super.grow(pages);
		this.isFull = false;
		return before;
	}
}

function ask(json: string): string {
	Atomics.store(answered, 0, 0);
	port.postMessage({ kind: 'ask', json } satisfies WorkerMessage);
	Atomics.wait(answered, 0, 0);
	return receiveMessageOnPort(port)?.message;
}

function thrown(vm: QuickJSContext, error: QuickJSHandle): WorkerMessage {
	const value = vm.dump(error);
	const { name = 'Error', message = JSON.stringify(value), stack } = Object(value);
	const line = /\bscript:(\d+)/.exec(String(stack))?.[1];
	const words = `${name}: ${message}`.slice(0, limits.printedCharacters);
	return { kind: 'threw', message: words, line: line ? Number(line) : undefined };
}

async function run(wasmMemory: CappedMemory): Promise<WorkerMessage> {
	const quickJs = await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory }));
	const vm = quickJs.newContext();
	vm.runtime.setMaxStackSize(STACK_BYTES);
	const host = vm.newFunction('ask', (json) => vm.newString(ask(vm.getString(json))));
	const toJson = vm.callFunction(vm.evalCode(PRELUDE).unwrap(), vm.undefined, host).unwrap();

	// The code starts on the first line, so that an error's line is the model's own.
	const started = vm.evalCode(`(async () => {${code}\n})()`, 'script', { type: 'global' });
	if (started.error) return thrown(vm, started.error);
	const jobs = vm.runtime.executePendingJobs();
	if (jobs.error) return thrown(vm, jobs.error);
	const state = vm.getPromiseState(started.value);
	if (state.type === 'rejected') return thrown(vm, state.error);
	if (state.type === 'pending')
		return { kind: 'threw', message: 'It waits for a promise that nothing will resolve' };
	const json = vm.callFunction(toJson, vm.undefined, state.value);
	if (json.error) return thrown(vm, json.error);
	const isNothing = vm.typeof(json.value) === 'undefined';
	return { kind: 'returned', json: isNothing ? undefined : vm.getString(json.value) };
}

const memory = new CappedMemory({ initial: FIRST_PAGES, maximum: limits.memoryBytes / PAGE_BYTES });
void run(memory)
	.catch((error): WorkerMessage => ({ kind: 'threw', message: String(error) }))
	// What a script gives after it has caught that error cannot be trusted either.
	.then((end) => port.postMessage(memory.isFull ? { kind: 'out of memory' } : end));
