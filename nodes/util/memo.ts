import { createHash } from 'node:crypto';

/** What is worked out from more text than this would take too much memory to keep. */
const MOST_CHARACTERS = 1_000_000;

/** The latest results of a pure function. They go by what went in, so any execution may have them. */
export class Memo<Input, Result> {
	private readonly results = new Map<string, Result>();

	/** @param compute Its input must be plain JSON, and nobody may change its result. */
	constructor(
		private readonly size: number,
		private readonly compute: (input: Input) => Result,
	) {}

	get(input: Input): Result {
		const text = JSON.stringify(input);
		if (text.length > MOST_CHARACTERS) return this.compute(input);
		const key = createHash('sha256').update(text).digest('base64');
		const result = this.results.get(key) ?? this.compute(input);
		this.results.delete(key);
		this.results.set(key, result);
		const [oldest] = this.results.keys();
		if (this.results.size > this.size) this.results.delete(oldest);
		return result;
	}
}
