import { LIMITS } from '../../limits';

const NEWLINE = 0x0a;

/** Cuts a byte stream into lines, joining each line's chunks once. */
export class LineReader {
	private chunks: Buffer[] = [];
	private bytes = 0;

	constructor(
		private readonly onLine: (line: string) => void,
		private readonly onOverflow: () => void,
	) {}

	push(chunk: Buffer): void {
		let start = 0;
		while (start < chunk.length) {
			const newline = chunk.indexOf(NEWLINE, start);
			const end = newline === -1 ? chunk.length : newline + 1;
			this.chunks.push(chunk.subarray(start, end));
			this.bytes += end - start;
			if (this.bytes > LIMITS.messageBytes) {
				this.reset();
				return this.onOverflow();
			}
			if (newline !== -1) this.flush();
			start = end;
		}
	}

	flush(): void {
		const line = Buffer.concat(this.chunks, this.bytes).toString();
		this.reset();
		this.onLine(line);
	}

	private reset(): void {
		this.chunks = [];
		this.bytes = 0;
	}
}
