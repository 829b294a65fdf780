import { startAndEnd } from '../longText';
import { ResultStore, STORE_LIMITS, type StoredResult } from '../resultStore';
import { type Conversation, conversationOf, isOpenTo } from '../../n8n/conversation';
import {
	type ExecutionContext,
	executionNotes,
	executionOf,
	executionState,
} from '../../n8n/executionState';
import { nodeOf } from '../../n8n/host';
import { Fault, type JsonObject, capText, fits, objectsIn, shorten } from '../../util';

/** One node's long results and links in one conversation. */
export class LongResults {
	private readonly nodeName: string;

	private constructor(
		private readonly context: ExecutionContext,
		private readonly store: ResultStore,
		private readonly owner: Conversation,
		/** The name of the tool that reads them. */
		readonly reader: string,
	) {
		this.nodeName = nodeOf(context).name;
	}

	/** Undefined under the MCP Server Trigger and n8n's Agents, where nothing outlasts a call. */
	static of(context: ExecutionContext, reader: string): LongResults | undefined {
		const owner = executionOf(context) && conversationOf(context);
		return (
			owner && new LongResults(context, ResultStore.of(executionState(context)), owner, reader)
		);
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

	put(id: string, entry: Omit<StoredResult, 'owner'>): boolean {
		const key = this.keyOf(id, this.owner.item);
		return this.store.put(key, { ...entry, owner: this.owner });
	}

	get(id: string): StoredResult {
		const entry = [this.owner.item, undefined]
			.map((item) => this.store.get(this.keyOf(id, item)))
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
}
