import { LongNumber, isObject, shorten } from '../../util';
import { isSecretName } from '../secrets';
import type { Mask } from '../settings';
import type { CallRecord } from './callRecord';

const CUT = { text: 500, values: 200, nesting: 8, line: 16_000 };
/** A secret that starts within the part that is kept must be whole when it is masked. */
const MASKED_LENGTH = 64_000;
/** JSON leaves these as they are, and a log viewer or a terminal may break a line at them. */
const NOT_FOR_A_LOG = /[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

const SUBJECTS = { 'resources/read': 'resource', 'prompts/get': 'prompt' };

function cut(text: string, mask: Mask): string {
	return shorten(mask(text.slice(0, MASKED_LENGTH)), CUT.text);
}

/** A copy that is fit for a log: secrets masked, and long or many values cut. */
export function argumentsForLog(args: unknown, mask: Mask): unknown {
	const left = { values: CUT.values, characters: CUT.line };
	const text = (given: string): string => {
		const kept = cut(given, mask);
		left.characters -= kept.length;
		return kept;
	};
	const hasRoom = (): boolean => left.values-- > 0 && left.characters > 0;
	const copy = (value: unknown, levels: number): unknown => {
		if (typeof value === 'string' || value instanceof LongNumber) return text(String(value));
		if (typeof value === 'number') return mask(String(value)) === String(value) ? value : '***';
		if (value instanceof Date || (!Array.isArray(value) && !isObject(value))) return value;
		if (levels === 0) return '…';
		const entries: Array<[string, unknown]> = [];
		for (const [key, member] of Object.entries(value)) {
			if (!hasRoom()) {
				entries.push(['…', '…']);
				break;
			}
			const name = Array.isArray(value) ? key : text(key);
			entries.push([name, isSecretName(name) ? '***' : copy(member, levels - 1)]);
		}
		return Array.isArray(value) ? entries.map(([, member]) => member) : Object.fromEntries(entries);
	};
	return copy(args, CUT.nesting);
}

function describeServer({ name, address }: NonNullable<CallRecord['server']>): string {
	if (name !== undefined) return name;
	if (address.kind === 'command') return [address.command, ...address.args].join(' ');
	const { origin, pathname } = new URL(address.url);
	return origin + pathname;
}

/** One line of JSON for a call, whatever its texts hold. */
export function auditLine(
	where: Record<string, string | undefined>,
	call: CallRecord,
	withArguments: boolean,
): string {
	const { server, method, tool, outcome, ms, args, result, reason, mask = (text) => text } = call;
	const line = JSON.stringify({
		time: new Date(Date.now() - ms).toISOString(),
		...Object.fromEntries(Object.entries(where).map(([key, value]) => [key, value ?? null])),
		server: server ? cut(describeServer(server), mask) : null,
		[method ? SUBJECTS[method] : 'tool']: cut(tool, mask),
		outcome,
		ms,
		resultBytes: result ? Buffer.byteLength(JSON.stringify(result)) : null,
		reason,
		...(withArguments && { arguments: argumentsForLog(args ?? {}, mask) }),
	});
	return line.replace(
		NOT_FOR_A_LOG,
		(character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
	);
}
