import { GatheredBytes } from '../gatheredBytes';

const NEWLINE = 0x0a;

/** Cuts a byte stream into lines, joining each line's chunks once. */
export class LineReader {
	private readonly line = new GatheredBytes();

	constructor(
		private readonly onLine: (line: string) => void,
		private readonly onOverflow: () => void,
	) {}

	push(chunk: Buffer): void {
		let start = 0;
		while (start < chunk.length) {
			const newline = chunk.indexOf(NEWLINE, start);
			const end = newline === -1 ? chunk.length : newline + 1;
			if (!this.line.add(chunk.subarray(start, end))) return this.onOverflow();
			if (newline !== -1) this.flush();
			start = end;
		}
	}

	flush(): void {
		this.onLine(this.line.takeText());
	}
}
