// The results that a model knows by name, and their links, kept in memory for their execution.
import { randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { type ResultData, blocksOf, dataOf } from '../data/resultData';
import type { Answers, ClientSettings, ServerSettings } from '../mcp';
import { type Conversation, isOpenTo, isSameRun } from '../n8n/conversation';
import { type ExecutionContext, executionState } from '../n8n/executionState';
import { Fault, type JsonObject, processState, shorten, textOrNothing, valueAt } from '../util';

export const RESULT_PREFIX = 'n8n-result:';
/** In characters. Past the first an execution's least recently used results go, past the second whole executions'. */
export const STORE_LIMITS = { execution: 64_000_000, process: 256_000_000 };
/** What an entry costs beside its text. */
const ENTRY_CHARACTERS = 500;
/** An execution that waits may never resume, and then its end is never announced. */
const UNUSED_MS = 3_600_000;

/** All of it is text, which takes far less memory than parsed data, and which nobody can change. */
export interface StoredResult {
	/** As a model reads it, with notes in place of base64. Absent for a link that is still unread. */
	shown?: string;
	/** As the server wrote them. */
	texts: string[];
	/** The data as JSON, where it is not read from the texts. */
	json?: string;
	/** For a link: where it is read, with the settings of the toolkit whose tool gave it. */
	link?: { uri: string; server: ServerSettings; client: ClientSettings; answers?: Answers };
}

type Results = LRUCache<string, StoredResult & { owner: Conversation }>;

declare global {
	interface McpToolkitState {
		/** By execution id, as an execution that resumes after a wait may have a new ExecutionState. */
		namedResults?: LRUCache<string, Results>;
	}
	interface McpToolkitExecutionMembers {
		dropsResults?: boolean;
	}
}

/**
 * By chance and not by count. A chat's memory holds the names of earlier executions, and in a batch
 * of AI Agent 2 only not knowing a name keeps one item's model from another's data.
 */
export function newId(): string {
	return randomBytes(5).toString('hex');
}

/** Apart from the names, so that no server's link can take the place of a result. */
export function linkKey(uri: unknown): string {
	return `link:${String(uri)}`;
}

export function textsIn(result: JsonObject): string[] {
	return blocksOf(result).flatMap(
		({ text, resource }) => textOrNothing(text ?? valueAt(resource, 'text')) ?? [],
	);
}

/** What is kept of a tool's result, which the model reads as `shown`. */
export function storedFormOf(result: JsonObject, shown: string): StoredResult {
	const texts = textsIn(result);
	const isInTexts = texts.length > 0 && result.structuredContent === undefined;
	return { shown, texts, json: isInTexts ? undefined : JSON.stringify(dataOf(result).value) };
}

export function readStored({ texts, json }: StoredResult): ResultData {
	return json === undefined
		? dataOf({ content: texts })
		: { value: JSON.parse(json), headings: [] };
}

/** As Output: Data reads it, before any split. Each call gives a copy of its own. */
export function dataIn(result: StoredResult): unknown {
	return readStored(result).value;
}

export function textIn({ texts, json = '' }: StoredResult): string {
	return texts.length > 0 ? texts.join('\n') : json;
}

/** The results of one conversation, whichever node got them. */
export class ResultStore {
	private readonly byExecution = (processState().namedResults ??= new LRUCache<string, Results>({
		maxSize: STORE_LIMITS.process,
		ttl: UNUSED_MS,
		ttlAutopurge: true,
	}));
	private readonly executionId: string;
	private readonly ended: AbortSignal;

	constructor(
		context: ExecutionContext,
		private readonly owner: Conversation,
	) {
		const { id = '', scope, members } = executionState(context);
		this.executionId = id;
		this.ended = scope.signal;
		// From here on the execution's results end with this state, those from before a wait too.
		const { byExecution } = this;
		if (!members.dropsResults) this.ended.addEventListener('abort', () => byExecution.delete(id));
		members.dropsResults = true;
	}

	/** Gives its name, or undefined for a result that is over the limit by itself. */
	add(result: StoredResult, name = RESULT_PREFIX + newId()): string | undefined {
		const { shown = '', texts, json = '' } = result;
		const held = [name, shown, ...[...texts, json].filter((text) => text !== shown)];
		const size = held.reduce((sum, { length }) => sum + length, ENTRY_CHARACTERS);
		if (size > STORE_LIMITS.execution || this.ended.aborted) return undefined;
		const results: Results =
			this.byExecution.get(this.executionId) ?? new LRUCache({ maxSize: STORE_LIMITS.execution });
		const { owner } = this;
		this.markUsed(results.set(JSON.stringify([owner.item, name]), { ...result, owner }, { size }));
		return name;
	}

	/** Gives what to read it by: its URI, unless the model of another item could guess and read that. */
	addLink(link: NonNullable<StoredResult['link']>): string | undefined {
		const id = this.owner.item === undefined ? newId() : link.uri;
		return this.add({ texts: [], link }, linkKey(id)) && id;
	}

	/** @param name A result's name, with or without its prefix, or a link's URI. */
	get(name: string): StoredResult {
		const results = this.byExecution.get(this.executionId);
		if (results) this.markUsed(results);
		const keys = name.startsWith(RESULT_PREFIX) ? [name] : [RESULT_PREFIX + name, linkKey(name)];
		const entry = keys
			.flatMap((key) => [this.owner.item, undefined].map((item) => JSON.stringify([item, key])))
			.map((key) => results?.get(key))
			.find((found) => found && isOpenTo(found.owner, this.owner));
		if (entry) return entry;
		throw new Fault(
			'invalid-arguments',
			`There is no result "${shorten(name, 200)}" in this run. Give the whole ${RESULT_PREFIX} name, or the uri of a resource_link, from a reply to the present message. Nothing else can be read. Results are kept up to ${STORE_LIMITS.execution / 1e6} million characters in all, and not through a restart or an hour without use. Run the tool again if that is harmless.`,
		);
	}

	/** For an agent that has gone on to its next item, where n8n does not say which results are whose. */
	dropAll(): void {
		const results = this.byExecution.get(this.executionId);
		for (const [key, { owner }] of [...(results ?? [])])
			if (isSameRun(owner, this.owner)) results?.delete(key);
	}

	/** The cache takes a value's size and starts its timer only when the value is new to it. */
	private markUsed(results: Results): void {
		this.byExecution.delete(this.executionId);
		this.byExecution.set(this.executionId, results, { size: results.calculatedSize });
	}
}
