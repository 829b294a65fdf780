/// <reference lib="es2024.arraybuffer" />
import { LIMITS, messageTooLarge } from '../../util';

const LARGE_BYTES = 1024 * 1024;
const NEWLINE = 0x0a;

/**
 * The chunks of one message. A large one is gathered in memory that is given back as soon as it is
 * text: left to the garbage collector, it would lie beside all the copies that come after it.
 */
export class GatheredBytes {
	private chunks: Buffer[] = [];
	private large?: ArrayBuffer;
	private bytes = 0;

	/** Throws where the message passes the limit. It is then empty. */
	add(chunk: Buffer): void {
		this.bytes += chunk.length;
		if (this.bytes > LIMITS.messageBytes) {
			this.clear();
			throw messageTooLarge();
		}
		this.chunks.push(chunk);
		if (this.bytes < LARGE_BYTES) return;
		const large = (this.large ??= new ArrayBuffer(0, { maxByteLength: LIMITS.messageBytes }));
		let at = large.byteLength;
		large.resize(this.bytes);
		const all = Buffer.from(large, 0, this.bytes);
		for (const waiting of this.chunks.splice(0)) at += waiting.copy(all, at);
	}

	/** All that was added, read as UTF-8. It is then empty. */
	takeText(): string {
		const { large, chunks, bytes } = this;
		const text = (large ? Buffer.from(large, 0, bytes) : Buffer.concat(chunks, bytes)).toString();
		this.clear();
		return text;
	}

	/** Adds the chunk, and takes each line that it ends. */
	*takeLines(chunk: Buffer): Generator<string> {
		let start = 0;
		for (let end; (end = chunk.indexOf(NEWLINE, start) + 1) > 0; start = end) {
			this.add(chunk.subarray(start, end));
			yield this.takeText();
		}
		if (start < chunk.length) this.add(chunk.subarray(start));
	}

	private clear(): void {
		this.large?.resize(0);
		[this.large, this.chunks, this.bytes] = [undefined, [], 0];
	}
}
