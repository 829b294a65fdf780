import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { type EventSourceMessage, createParser } from 'eventsource-parser';
import { Fault, LIMITS, messageTooLarge } from '../../../util';
import { GatheredBytes } from '../gatheredBytes';
import type { HttpReply } from './httpClient';

const EVENT_ENDS = ['\n\n', '\n\r\n', '\r\r'];
const LINE_ENDS = [0x0a, 0x0d];
/** What the parser spends on each line of an event, besides its text. */
const BYTES_PER_LINE = 64;
const BYTE_ORDER_MARK = /^\uFEFF/;
const EXCERPT_BYTES = 64 * 1024;
const EXCERPT_WAIT_MS = 2000;

export function isEventStream({ headers }: HttpReply): boolean {
	return /^text\/event-stream/i.test(String(headers['content-type']));
}

export async function readWhole(body: Readable): Promise<string> {
	const whole = new GatheredBytes();
	// For a short reply, events cost less than an async iterator.
	body.on('data', (chunk: Buffer) => {
		try {
			whole.add(chunk);
		} catch {
			body.destroy(messageTooLarge());
		}
	});
	await finished(body);
	return whole.takeText().replace(BYTE_ORDER_MARK, '');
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

function costOf(text: Buffer): number {
	let cost = text.length;
	for (const end of LINE_ENDS) {
		for (let at = text.indexOf(end); at !== -1; at = text.indexOf(end, at + 1))
			cost += BYTES_PER_LINE;
	}
	return cost;
}

/**
 * Reads events until the stream ends or breaks. Gives the Fault where a limit or `onEvent` ended it.
 * A stream may run for ever; the size limit applies to each event.
 */
export async function readEvents(
	body: Readable,
	onEvent: (event: EventSourceMessage) => void,
	onRetry?: (ms: number) => void,
): Promise<Fault | undefined> {
	const parser = createParser({ onEvent, onRetry });
	// The parser gets whole lines only, as it would keep a second copy of a long one.
	const lines = new GatheredBytes();
	let isFirst = true;
	let eventBytes = 0;
	let seam: Buffer = Buffer.alloc(0);
	try {
		for await (const chunk of body) {
			const whole = 1 + Math.max(...LINE_ENDS.map((end) => chunk.lastIndexOf(end)));
			const joined: Buffer = whole > 0 ? Buffer.concat([seam, chunk]) : chunk;
			const lastEnd = Math.max(...EVENT_ENDS.map((end) => joined.lastIndexOf(end)));
			eventBytes = lastEnd === -1 ? eventBytes + costOf(chunk) : costOf(joined.subarray(lastEnd));
			if (eventBytes > LIMITS.messageBytes) return messageTooLarge();
			if (whole > 0) {
				lines.add(chunk.subarray(0, whole));
				parser.feed(isFirst ? lines.takeText().replace(BYTE_ORDER_MARK, '') : lines.takeText());
				isFirst = false;
			}
			lines.add(chunk.subarray(whole));
			seam = joined.subarray(-2);
		}
	} catch (error) {
		if (error instanceof Fault) return error;
	}
	return undefined;
}
