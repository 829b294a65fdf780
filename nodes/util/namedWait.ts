// The wait that a server names in its words: `"retry_after": 6`, `retryAfterMs=600`, "try again in 1m30s".

const LEAD =
	/(?:retry|try again)[\s_-]*(?:after|in|delay)[\s_-]?(ms|millis\w*|s|secs?|seconds)?\b[\s\\"':=]{0,10}|wait (?=\d)/gi;
/** Not the start of a date or of a time of day. */
const AMOUNT =
	/^(\d+(?:\.\d+)?)(?![\d:/-]|\.\d) ?(ms|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hours?)?(?![a-z]) ?/i;

function millisecondsIn(unit: string): number {
	if (/^m(?:s|illi)/i.test(unit)) return 1;
	return { m: 60_000, h: 3_600_000 }[unit[0].toLowerCase()] ?? 1000;
}

/** The longest, in milliseconds. It may lengthen a wait, and must never be the reason to try again. */
export function namedWaitMs(text: string): number | undefined {
	const waits = [...text.matchAll(LEAD)].map(({ 0: lead, 1: unitInName = 's', index }) => {
		let rest = text.slice(index + lead.length, index + lead.length + 60);
		let ms = 0;
		for (let part; (part = AMOUNT.exec(rest)); rest = part[2] ? rest.slice(part[0].length) : '')
			ms += Number(part[1]) * millisecondsIn(part[2] ?? unitInName);
		return ms;
	});
	return Math.ceil(waits.reduce((a, b) => Math.max(a, b), 0)) || undefined;
}
