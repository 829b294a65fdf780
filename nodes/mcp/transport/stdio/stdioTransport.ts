// The stdio transport: the server is a child process, and each message is one line. Other output is
// kept to explain a failure. The SDK's own transport would leave the server's children running.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import spawn from 'cross-spawn';
import type { CommandAddress } from '../../../settings';
import { Fault, LIMITS, messageOf, waitAtMost } from '../../../util';
import type { Mask, ServerSettings } from '../../settings';
import { GatheredBytes } from '../gatheredBytes';
import { OpenRequests } from '../openRequests';
import { readMessage } from '../readMessage';
import { Transport } from '../transport';
import { toWire } from '../wireForm';
import { describeExit, describeFailedStart } from './command';
import {
	type Confinement,
	accessAdvice,
	describeConfinement,
	launch,
	spawnLauncher,
} from './confinement';
import { prepareStart } from './prepareStart';
import { ProcessTree } from './processTree';

/** A grandchild can hold the pipes open after the server has gone. */
const LAST_OUTPUT_WAIT_MS = 250;
/** An interpreter closes its output some time before it exits, and the exit code says more. */
const EXIT_WAIT_MS = 2000;
const QUOTED_LINES = 25;
/** The cause may have been printed just before the latest call was sent. */
const FEWEST_LINES = 3;

/** Stack frames would push the line that names the cause out of sight. */
function tellingLines(text: string): string[] {
	return text.split(/[\r\n]+/).filter((line) => line.trim() !== '' && !/^\s+at /.test(line));
}

/** The end of what a program printed beside the protocol. */
class OutputTail {
	private text = '';
	private wasCut = false;
	private linesSinceCall = Infinity;

	/** What was printed during earlier calls would bury the cause of this one's failure. */
	markCall(): void {
		this.linesSinceCall = 0;
	}

	add(text: string): void {
		this.text += text;
		if (this.linesSinceCall < QUOTED_LINES) this.linesSinceCall += tellingLines(text).length;
		if (this.text.length > LIMITS.keptOutputBytes) {
			this.text = this.text.slice(-LIMITS.keptOutputBytes);
			this.wasCut = true;
		}
	}

	/** Masks before it cuts, since half a secret cannot be recognised. */
	quote(mask: Mask): string {
		const masked = mask(stripVTControlCharacters(this.text));
		const lines = tellingLines(this.wasCut ? masked.replace(/^\S+(?=\s+\S)/, '') : masked);
		const count = Math.min(QUOTED_LINES, Math.max(FEWEST_LINES, this.linesSinceCall));
		return lines.slice(-count).join('\n').slice(-LIMITS.quotedCharacters);
	}
}

export class StdioTransport extends Transport {
	readonly kind = 'command';
	readonly hasSession = true;
	private child?: ChildProcess;
	private tree?: ProcessTree;
	private hasAnswered = false;
	private onFirstAnswer?: () => void;
	/** Set only once the program has started under it. */
	private confinement?: Confinement;
	private readonly requests = new OpenRequests();
	private readonly stderr = new OutputTail();
	private readonly strayStdout = new OutputTail();

	constructor(
		private readonly address: CommandAddress,
		private readonly settings: ServerSettings,
	) {
		super();
	}

	override async start(): Promise<void> {
		if (this.failure) throw this.failure;
		if (this.child) return;
		const { program, plan, confinement, onAnswer } = await prepareStart(
			this.address,
			this.settings,
		);
		if (this.failure) throw this.failure;
		const { command, args, env, cwd } = program;
		const detached = process.platform !== 'win32';
		try {
			this.child = plan
				? spawnLauncher()
				: spawn(command, args, { cwd, env, detached, windowsHide: true });
			this.watch(this.child);
			await once(this.child, 'spawn');
			if (plan) await launch(this.child, plan, confinement.access);
		} catch (error) {
			const reason = describeFailedStart(error, this.address);
			const advice = accessAdvice(plan && confinement, messageOf(error));
			this.end(error instanceof Fault ? error : new Fault('start-failed', reason + advice));
			throw this.failure;
		}
		this.confinement = confinement;
		this.onFirstAnswer = onAnswer;
	}

	override describeAccess(): string | undefined {
		return this.confinement && describeConfinement(this.confinement);
	}

	override accessAdvice(words: string): string {
		return accessAdvice(this.confinement, words);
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
		const tails = [this.strayStdout, this.stderr].map((tail) => tail.quote(this.settings.mask));
		const output = tails.filter(Boolean).join('\n');
		return output === '' ? '' : `${this.accessAdvice(output)}\nIts last output:\n${output}`;
	}

	private watch(child: ChildProcess): void {
		if (child.pid !== undefined) this.tree = new ProcessTree(child.pid, child.stdin);
		const bytes = new GatheredBytes();
		const read = (chunk: Buffer): void => {
			try {
				if (!this.failure) for (const line of bytes.takeLines(chunk)) this.receive(line);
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
		if (!this.hasAnswered && 'result' in message) this.onFirstAnswer?.();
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
		await this.tree?.end();
		this.child?.stdio.forEach((pipe) => pipe?.destroy());
	}
}
