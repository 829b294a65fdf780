// Long results, kept in memory for the execution that got them.
import type { ConnectionScope } from '../mcp';
import type { Conversation } from '../n8n/conversation';

const MILLION = 1_000_000;
/** In characters. Past either, the results that were used longest ago are dropped. */
export const STORE_LIMITS = { execution: 64 * MILLION, process: 256 * MILLION };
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

declare global {
	var mcpToolkitShelves: Map<string, ResultStore> | undefined;
}

/** By execution, the last used last. On globalThis, as a package update loads this file again. */
function shelves(): Map<string, ResultStore> {
	return (globalThis.mcpToolkitShelves ??= new Map());
}

function sizeOf(key: string, { text = '' }: StoredResult): number {
	return key.length + text.length + ENTRY_CHARACTERS;
}

export class ResultStore {
	private readonly entries = new Map<string, StoredResult>();
	/** After a wait, the execution may have a new run. */
	private readonly runs = new WeakSet<ConnectionScope>();
	private readonly expiry = setTimeout(() => this.end(), UNUSED_MS).unref();
	private size = 0;

	private constructor(private readonly executionId: string) {}

	/** The execution's shelf, if it has one. It now ends with this run. */
	static find(executionId: string, scope: ConnectionScope): ResultStore | undefined {
		const shelf = shelves().get(executionId);
		shelf?.useIn(scope);
		return shelf;
	}

	static open(executionId: string, scope: ConnectionScope): ResultStore {
		const shelf = shelves().get(executionId) ?? new ResultStore(executionId);
		shelf.useIn(scope);
		return shelf;
	}

	get(key: string): StoredResult | undefined {
		const entry = this.entries.get(key);
		if (entry && this.entries.delete(key)) this.entries.set(key, entry);
		return entry;
	}

	/** False for an entry that is over the limit by itself. */
	put(key: string, entry: StoredResult): boolean {
		if (sizeOf(key, entry) > STORE_LIMITS.execution) return false;
		this.drop(key);
		this.entries.set(key, entry);
		this.size += sizeOf(key, entry);
		this.shrinkTo(STORE_LIMITS.execution);
		const all = [...shelves().values()];
		let excess = all.reduce((sum, { size }) => sum + size, 0) - STORE_LIMITS.process;
		for (const shelf of all) if (excess > 0) excess -= shelf.shrinkTo(shelf.size - excess);
		return true;
	}

	private useIn(scope: ConnectionScope): void {
		if (scope.signal.aborted) return this.end();
		shelves().delete(this.executionId);
		shelves().set(this.executionId, this);
		this.expiry.refresh();
		if (!this.runs.has(scope))
			scope.signal.addEventListener('abort', () => this.end(), { once: true });
		this.runs.add(scope);
	}

	/** Gives how much it freed. */
	private shrinkTo(size: number): number {
		const before = this.size;
		for (const key of this.entries.keys()) {
			if (this.size <= size) break;
			this.drop(key);
		}
		return before - this.size;
	}

	private drop(key: string): void {
		const entry = this.entries.get(key);
		if (entry) this.size -= sizeOf(key, entry);
		this.entries.delete(key);
	}

	private end(): void {
		clearTimeout(this.expiry);
		this.shrinkTo(0);
		if (shelves().get(this.executionId) === this) shelves().delete(this.executionId);
	}
}
