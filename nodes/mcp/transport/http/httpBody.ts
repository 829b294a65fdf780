import type { Readable } from 'node:stream';
import { LIMITS, messageTooLarge } from '../../limits';
import { createEventRepair } from './eventRepair';

const EVENT_ENDS = ['\n\n', '\n\r\n', '\r\r'];
const LINE_ENDS = [0x0a, 0x0d];
/** What the SDK's parser spends on each line of an event, besides its text. */
const BYTES_PER_LINE = 64;
const PEEK_ENDS = ['readable', 'error', 'close'];
const EXCERPT_BYTES = 64 * 1024;
const EXCERPT_WAIT_MS = 2000;

export async function readWhole(body: Readable): Promise<Buffer> {
	const chunks: Buffer[] = [];
	let bytes = 0;
	for await (const chunk of body) {
		chunks.push(chunk);
		bytes += chunk.length;
		if (bytes > LIMITS.messageBytes) throw messageTooLarge();
	}
	return Buffer.concat(chunks, bytes);
}

/** As much of a body as is needed to explain a failure, even if the body never ends. */
export async function readExcerpt(body: Readable): Promise<string> {
	const chunks: Buffer[] = [];
	let bytes = 0;
	const timer = setTimeout(() => body.destroy(), EXCERPT_WAIT_MS);
	try {
		for await (const chunk of body) {
			chunks.push(chunk);
			bytes += chunk.length;
			if (bytes > EXCERPT_BYTES) break;
		}
	} catch {
		// What arrived before the break still explains the most.
	}
	clearTimeout(timer);
	return Buffer.concat(chunks).toString();
}

/** The body's first chunk, which stays in the body. There is none if it ends or breaks first. */
export async function peek(body: Readable): Promise<Buffer | undefined> {
	if (body.readableLength === 0 && !body.destroyed) {
		await new Promise<void>((resolve) => {
			const done = (): void => {
				for (const event of PEEK_ENDS) body.off(event, done);
				resolve();
			};
			for (const event of PEEK_ENDS) body.on(event, done);
		});
	}
	const chunk: Buffer | null = body.destroyed ? null : body.read();
	if (chunk) body.unshift(chunk);
	return chunk ?? undefined;
}

function costOf(text: Buffer): number {
	let cost = text.length;
	for (const end of LINE_ENDS) {
		for (let at = text.indexOf(end); at !== -1; at = text.indexOf(end, at + 1))
			cost += BYTES_PER_LINE;
	}
	return cost;
}

/** An event stream may run for ever; the size limit applies to each event. */
export function limitEvents(body: Readable, onOverflow: () => void): ReadableStream<Uint8Array> {
	const chunks: AsyncIterator<Buffer> = body[Symbol.asyncIterator]();
	const repair = createEventRepair();
	let eventBytes = 0;
	let seam: Buffer = Buffer.alloc(0);
	return new ReadableStream({
		async pull(controller): Promise<void> {
			const { done, value: chunk } = await chunks.next();
			if (done) return controller.close();
			const joined = Buffer.concat([seam, chunk]);
			const lastEnd = Math.max(...EVENT_ENDS.map((end) => joined.lastIndexOf(end)));
			eventBytes = lastEnd === -1 ? eventBytes + costOf(chunk) : costOf(joined.subarray(lastEnd));
			seam = joined.subarray(-2);
			if (eventBytes <= LIMITS.messageBytes) return controller.enqueue(repair(chunk));
			onOverflow();
			controller.error(messageTooLarge());
		},
		cancel(): void {
			body.destroy();
		},
	});
}
