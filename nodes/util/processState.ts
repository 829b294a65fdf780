import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';

declare global {
	/** All that lasts as long as the process. Each owner declares its own member beside its code. */
	// eslint-disable-next-line @typescript-eslint/no-empty-object-type
	interface McpToolkitState {}
	/** The number rises whenever a release changes the shape of what is kept here. */
	var mcpToolkitState3: McpToolkitState | undefined;
}

/** On globalThis, as installing or updating any package makes n8n load this code again. */
export function processState(): McpToolkitState {
	return (globalThis.mcpToolkitState3 ??= {});
}

/** What is worked out from more text than this would take too much memory to keep. */
const MOST_CHARACTERS = 1_000_000;

/** The latest results of a pure function. They are found by their input, so any execution may have them. */
export class Memo<Input, Result extends NonNullable<unknown>> {
	private readonly results: LRUCache<string, Result>;

	/** @param compute Its input must be plain JSON, and nobody may change its result. */
	constructor(
		max: number,
		private readonly compute: (input: Input) => Result,
	) {
		this.results = new LRUCache({ max });
	}

	get(input: Input): Result {
		const text = JSON.stringify(input);
		if (text.length > MOST_CHARACTERS) return this.compute(input);
		const key = createHash('sha256').update(text).digest('base64');
		const result = this.results.get(key) ?? this.compute(input);
		this.results.set(key, result);
		return result;
	}
}
