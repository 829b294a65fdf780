import { nestsDeeperThan, parseJson } from '../../json';
import { LIMITS } from '../../limits';
import { repairReply } from '../readMessage';

/** Lines without any of these are passed on unread. */
const SIGNS = ['"error":', '"_meta":null', '"_meta": null', '"result":null', '"result": null'];
const NOTHING = Buffer.alloc(0);

function repairLine(line: string): string {
	const value = parseJson(line.slice('data:'.length));
	const repaired = repairReply(value);
	const mustStay = repaired === value || nestsDeeperThan(repaired, 2 * LIMITS.nesting);
	return mustStay ? line : `data: ${JSON.stringify(repaired)}`;
}

/**
 * The SDK silently drops an event such as `{"result": …, "error": null}`. The function given here
 * takes a stream's chunks in turn, and gives back its complete lines with such replies repaired.
 */
export function createEventRepair(): (chunk: Buffer) => Buffer {
	let unfinished: Buffer[] = [];
	return (chunk) => {
		const end = Math.max(chunk.lastIndexOf('\n'), chunk.lastIndexOf('\r')) + 1;
		if (end === 0) {
			unfinished.push(chunk);
			return NOTHING;
		}
		const lines = Buffer.concat([...unfinished, chunk.subarray(0, end)]);
		unfinished = [chunk.subarray(end)];
		if (!SIGNS.some((sign) => lines.includes(sign))) return lines;
		return Buffer.from(lines.toString().replace(/(?<![^\r\n])data:[^\r\n]*/g, repairLine));
	};
}
