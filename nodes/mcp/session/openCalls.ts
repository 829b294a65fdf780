// Before 2026-07-28, `elicitation/create` does not say which call it belongs to. So calls on one
// connection overlap only if they would give the same answers, and the others wait their turn.
import type { ElicitResult } from '@modelcontextprotocol/client';
import {
	Fault,
	type JsonObject,
	canonicalJson,
	describeDuration,
	valueAt,
	waitAtMost,
	withResolvers,
} from '../../util';
import { type Caller, answerQuestion } from './elicitation';

const RELATED_TASK = 'io.modelcontextprotocol/related-task';

/** Calls with equal answers, which may run together. */
interface Group {
	answers: string;
	members: number;
	turn: ReturnType<typeof withResolvers<void>>;
}

export class OpenCalls {
	private readonly callers = new Set<Caller>();
	private readonly tasks = new Map<unknown, Caller>();
	/** In order of arrival. The first one runs. */
	private readonly groups: Group[] = [];

	constructor(private readonly timeoutMs: number) {}

	async inTurn<T>(caller: Caller, call: () => Promise<T>): Promise<T> {
		const answers = canonicalJson(caller.elicitation.answers);
		if (this.groups.at(-1)?.answers !== answers)
			this.groups.push({ answers, members: 0, turn: withResolvers() });
		const group = this.groups[this.groups.length - 1];
		group.members++;
		try {
			while (group !== this.groups[0]) await this.waitForTurn(group, caller);
			this.callers.add(caller);
			return await call();
		} finally {
			this.callers.delete(caller);
			if (--group.members === 0) this.groups.splice(this.groups.indexOf(group), 1);
			this.groups.at(0)?.turn.resolve();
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

	/** A declined question is reported to every open call, and quoted only if all are of one execution. */
	answer(question: JsonObject): ElicitResult {
		const owner = this.tasks.get(valueAt(question, '_meta', RELATED_TASK, 'taskId'));
		const callers = owner ? [owner] : [...this.callers];
		const isOneScope = callers.every(({ signal }) => signal === callers[0].signal);
		return answerQuestion(
			question,
			callers.map(({ elicitation }) => elicitation),
			{ isQuotable: isOneScope },
		);
	}

	/** An execution's own calls each have their Timeout, so only another execution's count against this one's. */
	private async waitForTurn(group: Group, { signal }: Caller): Promise<void> {
		await waitAtMost(this.timeoutMs, group.turn.promise, signal);
		if (group === this.groups[0] || [...this.callers].every((open) => open.signal === signal))
			return;
		const reason = `The shared server was busy with another execution's call for ${describeDuration(this.timeoutMs)}, so this one was not sent. Try again, or raise Timeout in the credential.`;
		throw new Fault('timeout', reason, undefined, { effect: 'not-run' });
	}
}
