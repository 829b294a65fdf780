// Long results and links, kept in memory for the execution that got them.
import { LRUCache } from 'lru-cache';
import { type Conversation, isOpenTo } from '../n8n/conversation';
import { type ExecutionContext, executionNotes, executionState } from '../n8n/executionState';
import { nodeOf } from '../n8n/host';
import { Fault, type JsonObject, capText, fits, objectsIn, processState, shorten } from '../util';
import { startAndEnd } from './longText';

/** In characters. Past the first an execution's least recently used results go, past the second whole executions'. */
export const STORE_LIMITS = { execution: 64_000_000, process: 256_000_000 };
/** What an entry costs beside its text. */
const ENTRY_CHARACTERS = 500;
/** An execution that waits may never resume, and then its end is never announced. */
const UNUSED_MS = 3_600_000;

interface StoredResult {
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
		dropsResults?: boolean;
	}
}

/** One node's results in one conversation. */
export class ResultStore {
	private readonly byExecution = (processState().results ??= new LRUCache<string, Results>({
		maxSize: STORE_LIMITS.process,
		ttl: UNUSED_MS,
		ttlAutopurge: true,
	}));
	private readonly executionId: string;
	private readonly ended: AbortSignal;
	private readonly nodeName: string;

	/** @param reader The name of the tool that reads them. */
	constructor(
		private readonly context: ExecutionContext,
		private readonly owner: Conversation,
		readonly reader: string,
	) {
		const { id = '', scope, members } = executionState(context);
		this.executionId = id;
		this.ended = scope.signal;
		this.nodeName = nodeOf(context).name;
		// From here on the execution's results end with this state, those from before a wait too.
		const { byExecution } = this;
		if (!members.dropsResults) this.ended.addEventListener('abort', () => byExecution.delete(id));
		members.dropsResults = true;
	}

	/** The text, or its start and end where it is too long. */
	present(text: string, maxTokens: number): string {
		if (fits(text, maxTokens)) return text;
		const id = `r${this.count() + 1}`;
		if (!this.put(id, { text })) return capText(text, maxTokens);
		// The count outlasts a restart, so that an id never comes to mean another result.
		executionNotes(this.context, 'results')[`node:${this.nodeName}`] = this.count() + 1;
		return startAndEnd(text, maxTokens, id, this.reader);
	}

	/** The result, with each of its links made readable. */
	withLinks(result: JsonObject, tool: string): JsonObject {
		const isLink = ({ type, uri }: JsonObject): boolean =>
			type === 'resource_link' && typeof uri === 'string';
		if (!objectsIn(result.content).some(isLink)) return result;
		const read = `Give the uri to ${this.reader} as result_id`;
		const content = objectsIn(result.content).map((block) =>
			isLink(block) && this.put(String(block.uri), { tool }) ? { ...block, read } : block,
		);
		return { ...result, content };
	}

	/** False for an entry that is over the limit by itself. */
	put(id: string, entry: Omit<StoredResult, 'owner'>): boolean {
		const key = this.keyOf(id, this.owner.item);
		const size = key.length + (entry.text?.length ?? 0) + ENTRY_CHARACTERS;
		if (size > STORE_LIMITS.execution || this.ended.aborted) return false;
		const results: Results =
			this.byExecution.get(this.executionId) ?? new LRUCache({ maxSize: STORE_LIMITS.execution });
		this.markUsed(results.set(key, { ...entry, owner: this.owner }, { size }));
		return true;
	}

	get(id: string): StoredResult {
		const results = this.byExecution.get(this.executionId);
		if (results) this.markUsed(results);
		const entry = [this.owner.item, undefined]
			.map((item) => results?.get(this.keyOf(id, item)))
			.find((found) => found && isOpenTo(found.owner, this.owner));
		if (entry) return entry;
		const number = Number(/^r([1-9]\d*)$/.exec(id)?.[1]);
		throw new Fault(
			'invalid-arguments',
			number <= this.count()
				? `The result ${id} has been dropped, or was another item's. Long results are kept up to ${STORE_LIMITS.execution / 1e6} million characters in all, and not through a restart or an hour without use. Run the tool again if that is harmless, and ask for less.`
				: `There is no result "${shorten(id, 200)}" in this run. Give the result_id of a result that was cut, such as r1, or the uri of a resource_link that a tool of "${this.nodeName}" gave. Nothing else can be read.`,
		);
	}

	private count(): number {
		return Number(executionNotes(this.context, 'results')[`node:${this.nodeName}`] ?? 0);
	}

	private keyOf(id: string, item: number | undefined): string {
		return JSON.stringify([this.nodeName, item, id]);
	}

	/** The cache takes a value's size and starts its timer only when the value is new to it. */
	private markUsed(results: Results): void {
		this.byExecution.delete(this.executionId);
		this.byExecution.set(this.executionId, results, { size: results.calculatedSize });
	}
}
