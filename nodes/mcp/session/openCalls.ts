import type { ElicitResult } from '@modelcontextprotocol/client';
import {
	Fault,
	type JsonObject,
	canonicalJson,
	describeDuration,
	unlessAborted,
	valueAt,
} from '../../util';
import { type Caller, answerQuestion } from './elicitation';
import { Turns } from './turns';

const RELATED_TASK = 'io.modelcontextprotocol/related-task';

/** The calls under way on an older server, whose questions do not say which call they belong to. */
export class OpenCalls {
	private readonly callers = new Set<Caller>();
	private readonly tasks = new Map<unknown, Caller>();
	private readonly turns = new Turns();

	constructor(private readonly timeoutMs: number) {}

	/** Calls overlap only if their answers agree. */
	async inTurn<T>(caller: Caller, call: () => Promise<T>): Promise<T> {
		const turn = this.turns.join(canonicalJson(caller.elicitation.answers));
		try {
			if (turn.admitted) await this.waitFor(turn.admitted, caller);
			this.callers.add(caller);
			return await call();
		} finally {
			this.callers.delete(caller);
			turn.leave();
		}
	}

	/** A task's questions name it, so it needs no turn. */
	async duringTask<T>(id: string, caller: Caller, task: () => Promise<T>): Promise<T> {
		this.tasks.set(id, caller);
		try {
			return await task();
		} finally {
			this.tasks.delete(id);
		}
	}

	/** Every open call hears of a declined question, whose words may hold one execution's data. */
	answer(question: JsonObject): ElicitResult {
		const owner = this.tasks.get(valueAt(question, '_meta', RELATED_TASK, 'taskId'));
		const callers = owner ? [owner] : [...this.callers];
		const isOneRun = callers.every(({ signal }) => signal === callers[0].signal);
		return answerQuestion(
			question,
			callers.map(({ elicitation }) => elicitation),
			{ isQuotable: isOneRun },
		);
	}

	/** An execution's own calls each have their Timeout, so only another's can use this one's up. */
	private async waitFor(admitted: Promise<void>, { signal }: Caller): Promise<void> {
		let timer: NodeJS.Timeout | undefined;
		const tooLong = new Promise<never>((_resolve, reject) => {
			timer = setInterval(() => {
				if ([...this.callers].every((open) => open.signal === signal)) return;
				const reason = `The shared server was busy with another execution's call for ${describeDuration(this.timeoutMs)}, so this one was not sent. Try again, or raise Timeout in the credential.`;
				reject(new Fault('timeout', reason, undefined, { effect: 'not-run' }));
			}, this.timeoutMs);
		});
		try {
			await unlessAborted(Promise.race([admitted, tooLong]), signal);
		} finally {
			clearInterval(timer);
		}
	}
}
