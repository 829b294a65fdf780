import type { ElicitResult } from '@modelcontextprotocol/client';
import { type JsonObject, canonicalJson } from '../json';
import { unlessAborted } from '../waiting';
import { type Interview, answerQuestion } from './questions';
import { Turns } from './turns';

const UNQUOTED_QUESTION = '(not shown, as it may be meant for another execution)';

export interface Progress {
	progress?: number;
	total?: number;
	message?: string;
}

export interface Caller {
	signal: AbortSignal;
	interview: Interview;
	progress?: (report: Progress) => void;
}

/** The calls under way on an older server, whose questions do not say which call they belong to. */
export class OpenCalls {
	private readonly callers = new Set<Caller>();
	private readonly turns = new Turns();

	/** Calls overlap only if their answers agree. */
	async inTurn<T>(caller: Caller, call: () => Promise<T>): Promise<T> {
		const turn = this.turns.join(canonicalJson(caller.interview.answers));
		try {
			await unlessAborted(turn.admitted, caller.signal);
			this.callers.add(caller);
			return await call();
		} finally {
			this.callers.delete(caller);
			turn.leave();
		}
	}

	/** Every open call hears of a declined question, whose words may hold one execution's data. */
	answer(question: JsonObject): ElicitResult {
		const callers = [...this.callers];
		const isOneRun = callers.every(({ signal }) => signal === callers[0].signal);
		return answerQuestion(
			isOneRun ? question : { ...question, message: UNQUOTED_QUESTION, url: undefined },
			callers.map(({ interview }) => interview),
		);
	}
}
