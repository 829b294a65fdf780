// The stdio transport: the server is a child process, and each message is one line. Other output is
// kept to explain a failure. The SDK's own transport would leave the server's children running.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import spawn from 'cross-spawn';
import type { CommandAddress } from '../../../settings';
import { Fault, messageOf, waitAtMost } from '../../../util';
import { assertCommandAllowed } from '../../policy/allowedCommands';
import type { Mask } from '../../settings';
import { Transport } from '../transport';
import { LineReader } from '../gatheredBytes';
import { OpenRequests } from '../openRequests';
import { readMessage } from '../readMessage';
import { toWire } from '../wireForm';
import { describeExit, describeFailedStart, inheritedVariables, whyCannotStart } from './command';
import { OutputTail } from './outputTail';
import { ProcessTree } from './processTree';

/** A grandchild can hold the pipes open after the server has gone. */
const LAST_OUTPUT_WAIT_MS = 250;
/** An interpreter closes its output some time before it exits, and the exit code says more. */
const EXIT_WAIT_MS = 2000;

export class StdioTransport extends Transport {
	readonly kind = 'command';
	private child?: ChildProcess;
	private tree?: ProcessTree;
	private hasAnswered = false;
	private readonly requests = new OpenRequests();
	private readonly stderr = new OutputTail();
	private readonly strayStdout = new OutputTail();

	constructor(
		private readonly address: CommandAddress,
		private readonly mask: Mask,
	) {
		super();
	}

	async start(): Promise<void> {
		if (this.failure) throw this.failure;
		if (this.child) return;
		const { command, args, env, cwd } = this.address;
		assertCommandAllowed(this.address, this.mask);
		const obstacle = whyCannotStart(this.address);
		if (obstacle) throw new Fault('start-failed', obstacle);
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
			throw new Fault('start-failed', describeFailedStart(error, this.address));
		}
	}

	async send(message: JSONRPCMessage): Promise<void> {
		if (this.failure) throw this.failure;
		this.requests.noteSent(message);
		if ('method' in message && message.method === 'tools/call') {
			this.stderr.markCall();
			this.strayStdout.markCall();
		}
		this.child?.stdin?.write(toWire(message, '\n'));
	}

	override lastOutput(): string {
		const tails = [this.strayStdout, this.stderr].map((tail) => tail.quote(this.mask));
		const output = tails.filter(Boolean).join('\n');
		return output === '' ? '' : `\nIts last output:\n${output}`;
	}

	private watch(child: ChildProcess): void {
		if (child.pid !== undefined) this.tree = new ProcessTree(child.pid);
		const lines = new LineReader((line) => this.receive(line));
		const read = (chunk: Buffer): void => {
			try {
				if (!this.failure) lines.push(chunk);
			} catch (error) {
				this.end(error instanceof Fault ? error : new Fault('unexpected', messageOf(error)));
			}
		};
		child.stdout?.on('data', read).on('end', () => {
			// The last line may lack its end.
			read(Buffer.from('\n'));
			void this.endWithin(EXIT_WAIT_MS, child);
		});
		child.stderr?.setEncoding('utf8').on('data', (text: string) => this.stderr.add(text));
		// A write to a dead server fails, and its exit then says why.
		child.stdin?.on('error', () => {});
		child.on('error', (error) =>
			this.end(new Fault('start-failed', describeFailedStart(error, this.address))),
		);
		child.on('exit', () => void this.endWithin(LAST_OUTPUT_WAIT_MS, child));
	}

	private receive(line: string): void {
		const read = readMessage(line);
		// An error without an id may also explain why a later request gets no answer.
		if (!read || ('error' in read && read.id === undefined)) this.strayStdout.add(line);
		const message = read && this.requests.address(read);
		if (!message) return;
		this.hasAnswered ||= 'result' in message;
		this.onmessage?.(message);
	}

	private async endWithin(ms: number, child: ChildProcess): Promise<void> {
		if (this.failure) return;
		await waitAtMost(ms, once(child, 'close'));
		// If n8n was busy for all that time, the pipes have not been read yet.
		await nextTurn();
		if (this.failure) return;
		const seen = { hasAnswered: this.hasAnswered, lastOutput: this.lastOutput() };
		this.end(new Fault('server-exited', describeExit(child, this.address, seen)));
	}

	protected async release(): Promise<void> {
		await this.tree?.end(() => this.child?.stdin?.end());
		this.child?.stdio.forEach((pipe) => pipe?.destroy());
	}
}
