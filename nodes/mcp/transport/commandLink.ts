import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import {
	type JSONRPCMessage,
	parseJSONRPCMessage,
	serializeMessage,
} from '@modelcontextprotocol/client';
import spawn from 'cross-spawn';
import type { CommandAddress } from '../config/address';
import { assertCommandAllowed } from '../config/allowedCommands';
import type { Mask } from '../config/settings';
import { Fault, cancelled, messageOf } from '../fault';
import { isObject, parseJson } from '../json';
import { messageTooLarge } from '../limits';
import { waitAtMost } from '../waiting';
import { inheritedVariables } from './childEnvironment';
import { LineReader } from './lineReader';
import type { Link } from './link';
import { OutputTail } from './outputTail';
import { ProcessTree } from './processTree';

/** A grandchild can hold the pipes open after the server has gone. */
const LAST_OUTPUT_WAIT_MS = 250;

function startFault(error: unknown, command: string): Fault {
	const code = isObject(error) ? error.code : undefined;
	if (code === 'ENOENT') {
		return new Fault(
			'start-failed',
			`The command "${command}" was not found. It must be installed where n8n runs (in Docker: in the n8n image, not on the host). Install it there, or enter its full path.`,
		);
	}
	const reason =
		code === 'EACCES'
			? 'it is not a program that the user who runs n8n may execute. Check the path and its permissions, or put its interpreter (node, python) in Command'
			: messageOf(error);
	return new Fault('start-failed', `The command "${command}" could not be started: ${reason}.`);
}

/** Reads a message that follows a banner on the same line, or has members the protocol lacks. */
function readMessage(line: string): JSONRPCMessage | undefined {
	const value = line.includes('"jsonrpc"') ? parseJson(line.slice(line.indexOf('{'))) : undefined;
	if (!isObject(value)) return undefined;
	const { jsonrpc, id, method, params, result, error } = value;
	const members = Object.entries({ jsonrpc, id, method, params, result, error });
	try {
		return parseJSONRPCMessage(Object.fromEntries(members.filter(([, member]) => (member ?? null) !== null)));
	} catch {
		return undefined;
	}
}

/** A server that runs as a child process. The SDK's own transport leaves grandchildren behind. */
export class CommandLink implements Link {
	readonly kind = 'command';
	failure?: Fault;
	onmessage?: (message: JSONRPCMessage) => void;
	onend?: () => void;

	private child?: ChildProcess;
	private tree?: ProcessTree;
	private closing?: Promise<void>;
	private readonly stderr = new OutputTail();
	private readonly strayStdout = new OutputTail();

	constructor(
		private readonly address: CommandAddress,
		private readonly mask: Mask,
	) {}

	async start(): Promise<void> {
		if (this.failure) throw this.failure;
		if (this.child) return;
		const { command, args, env, cwd } = this.address;
		assertCommandAllowed(this.address, this.mask);
		if (cwd !== undefined && !statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
			throw new Fault(
				'start-failed',
				`The working folder "${cwd}" does not exist where n8n runs (in Docker: inside the container). Correct it in the credential.`,
			);
		}
		try {
			this.child = spawn(command, args, {
				cwd,
				env: { ...inheritedVariables(), ...env },
				detached: process.platform !== 'win32',
				windowsHide: true,
			});
			this.watch(this.child);
			await once(this.child, 'spawn');
		} catch (error) {
			throw startFault(error, command);
		}
	}

	async send(message: JSONRPCMessage): Promise<void> {
		if (this.failure) throw this.failure;
		this.child?.stdin?.write(serializeMessage(message));
	}

	lastOutput(): string {
		const output = this.stderr.quote(this.mask) || this.strayStdout.quote(this.mask);
		return output === '' ? '' : `\nIts last output:\n${output}`;
	}

	async close(): Promise<void> {
		this.end(cancelled());
		await this.closing;
	}

	private watch(child: ChildProcess): void {
		if (child.pid !== undefined) this.tree = new ProcessTree(child.pid);
		const lines = new LineReader(
			(line) => this.receive(line),
			() => this.end(messageTooLarge()),
		);
		child.stdout?.on('data', (chunk: Buffer) => {
			if (!this.failure) lines.push(chunk);
		});
		child.stdout?.on('end', () => {
			lines.flush();
			void this.endWithoutOutput(child);
		});
		child.stderr?.setEncoding('utf8').on('data', (text: string) => this.stderr.add(text));
		// A write to a dead server fails, and its exit then says why.
		child.stdin?.on('error', () => {});
		child.on('error', (error) => this.end(startFault(error, this.address.command)));
		child.on('close', () => this.end(this.exitFault(child)));
		child.on('exit', () => void this.endWithoutOutput(child));
	}

	private receive(line: string): void {
		const message = readMessage(line);
		if (message) this.onmessage?.(message);
		else this.strayStdout.add(line);
	}

	private async endWithoutOutput(child: ChildProcess): Promise<void> {
		if (this.failure) return;
		await waitAtMost(LAST_OUTPUT_WAIT_MS, once(child, 'close'));
		this.end(this.exitFault(child));
	}

	private exitFault({ exitCode, signalCode }: ChildProcess): Fault {
		let ending = 'closed its output';
		if (exitCode !== null) ending = `exited with code ${exitCode}`;
		if (signalCode !== null) ending = `was ended by the signal ${signalCode}`;
		const output =
			this.lastOutput() ||
			' It printed nothing. Check its arguments and variables, and that it is an MCP server that speaks over stdio.';
		return new Fault('server-exited', `The server "${this.address.command}" ${ending}.${output}`);
	}

	private end(fault: Fault): void {
		if (this.failure) return;
		this.failure = fault;
		this.closing = this.endProcesses();
		this.onend?.();
	}

	private async endProcesses(): Promise<void> {
		await this.tree?.end(() => this.child?.stdin?.end());
		this.child?.stdio.forEach((pipe) => pipe?.destroy());
	}
}
