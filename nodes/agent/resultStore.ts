// Long results, kept in memory for the execution that got them.
import { LRUCache } from 'lru-cache';
import type { Conversation } from '../n8n/conversation';
import type { ExecutionState } from '../n8n/executionState';
import { processState } from '../util';

/** In characters. Past the first an execution's least recently used results go, past the second whole executions'. */
export const STORE_LIMITS = { execution: 64_000_000, process: 256_000_000 };
/** What an entry costs beside its text. */
const ENTRY_CHARACTERS = 500;
/** An execution that waits may never resume, and then its end is never announced. */
const UNUSED_MS = 3_600_000;

export interface StoredResult {
	owner: Conversation;
	/** Absent for a link that has not been read yet. */
	text?: string;
	/** For a link, the tool whose result gave it. */
	tool?: string;
}

type Results = LRUCache<string, StoredResult>;

declare global {
	interface McpToolkitState {
		/** By execution id, as an execution that resumes after a wait may have a new ExecutionState. */
		results?: LRUCache<string, Results>;
	}
	interface McpToolkitExecutionMembers {
		resultStore?: ResultStore;
	}
}

export class ResultStore {
	private readonly byExecution = (processState().results ??= new LRUCache<string, Results>({
		maxSize: STORE_LIMITS.process,
		ttl: UNUSED_MS,
		ttlAutopurge: true,
	}));

	private constructor(
		private readonly executionId: string,
		private readonly ended: AbortSignal,
	) {
		ended.addEventListener('abort', () => this.byExecution.delete(executionId), { once: true });
	}

	/** From here on the execution's results end with this state, those from before a wait too. */
	static of({ id = '', scope, members }: ExecutionState): ResultStore {
		return (members.resultStore ??= new ResultStore(id, scope.signal));
	}

	get(key: string): StoredResult | undefined {
		const results = this.byExecution.get(this.executionId);
		if (results) this.markUsed(results);
		return results?.get(key);
	}

	/** False for an entry that is over the limit by itself. */
	put(key: string, entry: StoredResult): boolean {
		const size = key.length + (entry.text?.length ?? 0) + ENTRY_CHARACTERS;
		if (size > STORE_LIMITS.execution || this.ended.aborted) return false;
		const results: Results =
			this.byExecution.get(this.executionId) ?? new LRUCache({ maxSize: STORE_LIMITS.execution });
		this.markUsed(results.set(key, entry, { size }));
		return true;
	}

	/** The cache takes a value's size and starts its timer only when the value is new to it. */
	private markUsed(results: Results): void {
		this.byExecution.delete(this.executionId);
		this.byExecution.set(this.executionId, results, { size: results.calculatedSize });
	}
}
