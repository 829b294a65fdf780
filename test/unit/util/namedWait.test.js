const { namedWaitMs } = require('../../../nodes/util');

test.each([
	['{"retry_after":6}', 6000],
	['{"error": {"retryAfter": "1.5"}}', 1500],
	['{\\"retry_after\\": 6}', 6000],
	["{'retry_after_seconds': 6}", 6000],
	['{"retryAfterMs":600}', 600],
	['{"retryDelay": "34s"}', 34_000],
	['Retry-After: 6', 6000],
	['Too Many Requests: retry after 6 seconds.', 6000],
	['Too Many Requests: retry after 6.', 6000],
	['retry after 6 (code 429)', 6000],
	['Please try again in 1m30.5s. Visit our site', 90_500],
	['Try again in 2 minutes', 120_000],
	['try again in 250ms', 250],
	['Please wait 7 seconds', 7000],
	['retry after 1s, or retry after 3s', 3000],
	['{"retry_after": 0}', undefined],
	['retry after 2026-12-30T10:00:00Z', undefined],
	['retry after 10:30', undefined],
	['Try again later. Error 500', undefined],
])('%s asks for %s ms', (words, ms) => {
	expect(namedWaitMs(words)).toBe(ms);
});
