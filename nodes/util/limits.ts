import { Fault } from './fault';

const MIB = 1024 * 1024;

/** docs/reference.md states each of these, under Limits. */
export const LIMITS = {
	messageBytes: 80 * MIB,
	/** In one message. Parsed, a value takes many times the bytes that spell it. */
	values: 5_000_000,
	containers: 2_000_000,
	nesting: 256,
	/** That one run of a node gives. */
	items: 1_000_000,
	listPages: 1000,
	listEntries: 100_000,
	listCharacters: 32 * MIB,
	keptOutputBytes: 16 * 1024,
	quotedCharacters: 2000,
	inputRounds: 10,
	redirects: 5,
	connectionsPerOwner: 100,
	concurrency: 100,
	itemsPerCall: 10_000,
	/** As base64 they take a third more, and must fit one message. */
	filesInCallBytes: 50 * MIB,
	/** Of all the calls that one step has under way. In memory a file takes about four times its size. */
	filesInFlightBytes: 100 * MIB,
	fileByPathBytes: 1024 * MIB,
	linkedFiles: 100,
	resultPages: 10_000,
	retries: 10,
	/** The longest that a batch may be set to wait for a rate limit, while no call gets through. */
	rateLimitWaitMs: 3_600_000,
};

export function messageTooLarge(): Fault {
	return new Fault(
		'limit',
		`The server sent a message larger than the limit of ${LIMITS.messageBytes / MIB} MB, so the connection was closed. Ask it for less at a time.`,
	);
}

export function tooManyValues(): Fault {
	const [values, containers] = [LIMITS.values, LIMITS.containers].map((n) => n / 1_000_000);
	return new Fault(
		'limit',
		`The data holds more than the limit of ${values} million values, or of ${containers} million lists and objects, which n8n's memory may not bear. Ask for less at a time.`,
	);
}

export function tooManyItems(): Fault {
	return new Fault(
		'limit',
		`The tool ran, but its rows pass the limit of ${LIMITS.items / 1_000_000} million items for one run of a node, which n8n's memory may not bear. Ask for less at a time.`,
	);
}

/** In milliseconds; a credential can change each. */
export const DEFAULT_TIME = { start: 120_000, request: 60_000, ceiling: 3_600_000, idle: 300_000 };

/** A whole number within its bounds. What is no number gives the default. */
export function numberWithin(
	value: unknown,
	fallback: number,
	least: number,
	most: number,
): number {
	const wanted = value === null || value === '' ? NaN : Math.floor(Number(value));
	return Number.isNaN(wanted) ? fallback : Math.min(Math.max(wanted, least), most);
}
