const fc = require('fast-check');
const { mergeHeaders, parseHeaders } = require('../../../nodes/settings/headers');
const { parseHeaderList } = require('../../../nodes/settings/textLists');
const { SAVED_FORMS, SEEDED, anyText, expectSettingsOrFault, refusal } = require('./support');

const read = (text) => parseHeaders(text, 'Headers');
/** As release 0.1.0 saved them, in a field of one line. */
const readSaved = (text) => parseHeaderList(text, 'Headers');

test.each([
	'X-Key=k1',
	'X-Key: k1',
	'X-Key:k1',
	'X-Key = "k1"',
	'{"X-Key": "k1"}',
	'"headers": {"X-Key": "k1"},',
	'"X-Key": "k1"',
	'"X-Key: k1"',
	'-H "X-Key: k1"',
	"--header='X-Key: k1'",
	'headers:\n  X-Key: k1',
])('reads one header from %j', (text) => {
	expect(read(text)).toEqual({ 'X-Key': 'k1' });
});

test.each([
	'Authorization: Bearer t1 X-Org: 7',
	'Authorization: Bearer t1, X-Org: 7',
	'Authorization: Bearer t1 X-Org=7',
	'Authorization=Bearer t1 X-Org=7',
	'Authorization=Bearer t1,X-Org=7',
	'Authorization:Bearer t1 X-Org:7',
	'# live Authorization: Bearer t1 # X-Old: 1 X-Org: 7',
])('the line %j is refused, but is two headers where a credential saved it', (text) => {
	expect(refusal(() => read(text))).toMatch(/^Headers, line 1 .*Give each a line of its own/);
	expect(readSaved(text)).toEqual({ Authorization: 'Bearer t1', 'X-Org': '7' });
});

test.each(['X-Note: see ticket: 42', 'X-Note: "see ticket: 42"'])('%j is one header', (text) => {
	expect(read(text)).toEqual({ 'X-Note': 'see ticket: 42' });
});

test('quotes, or a further line, keep a value whole that looks like two headers', () => {
	expect(read('X-Note: "a X-B: c"')).toEqual({ 'X-Note': 'a X-B: c' });
	expect(read('X-Note: a X-B: c\nX-Org: 7')).toEqual({ 'X-Note': 'a X-B: c', 'X-Org': '7' });
});

test.each([
	'Authorization: Bearer\u00A0t1\nX-Org=7',
	'-H "Authorization: Bearer t1" -H "X-Org: 7"',
	'-H "Authorization: Bearer t1" \\\n  -H "X-Org: 7"',
	'-H "Authorization: Bearer t1" \\   -H "X-Org: 7"',
])('reads two headers from %j', (text) => {
	expect(read(text)).toEqual({ Authorization: 'Bearer t1', 'X-Org': '7' });
});

test.each([
	['Authorization', 'Basic a2ltOnB3MQ=='],
	['Authorization', 'Bearer X-ab:cd'],
	['Authorization', 'Key my-key=1'],
	['Authorization', 'Digest username="kim", realm="a: b"'],
	['Authorization', 'AWS4-HMAC-SHA256 Credential=a/b, SignedHeaders=host, Signature=c'],
	['Authorization', 'OAuth oauth_consumer_key="a", oauth_token="b"'],
	['Authorization', 'ApiKey key_id=1'],
	['Accept-Language', 'da, en;q=0.8'],
	['Cookie', 'a=1; XSRF-TOKEN=2; user_id=3'],
	['Content-Type', 'text/html; charset=utf-8'],
	['If-Match', '"v1"'],
	['X-Since', 'Tue, 15 Nov 1994 08:12:31 GMT'],
	['X-Links', 'https://a.test https://b.test'],
	['X-Options', '{"a": 1, "X-B": 2}'],
])('keeps %s: %s whole', (name, value) => {
	expect(read(`${name}: ${value}`)).toEqual({ [name]: value });
	expect(readSaved(`${name}: ${value}`)).toEqual({ [name]: value });
});

test.each(SAVED_FORMS)('reads headers with %s', (_form, save) => {
	expect(read(save('X-Key: "k1"\nX-Org: 7'))).toEqual({ 'X-Key': 'k1', 'X-Org': '7' });
});

test.each([
	['Bearer t1', /^Headers, line 1 .*Authorization: Bearer …/],
	['X-Org: 7\nBasic t1==', /line 2 .*Authorization: Bearer …/],
	['t1', /Authorization: Bearer …/],
	['https://example.test/?key=t1', /header's name/],
	['{"X Key": "t1"}', /no spaces in the name/],
	['X-Key: t1…', /X-Key holds a character/],
	['{"X-Key": "t1\\r\\nX-Other: 1"}', /X-Key holds a character/],
	['X-Key: t1\nx-key: t2', /line 2: x-key is given twice/],
	['Authorization=Bearer t1 tenant=acme', /Authorization seems to hold a second entry/],
	['X-Key: t1 tenant=acme', /X-Key seems to hold a second entry/],
	['# Set X-Mode: write to allow it X-Key: t1', /X-Mode may be part of the comment/],
	['Content-Length: 5', /Remove it/],
	['X-Key: ***', /X-Key .*Type the value again/],
	['Authorization: Bearer ***', /Authorization .*Type the value again/],
	['__n8n_BLANK_VALUE_t1', /Type the value again/],
])('refuses %j without quoting a value', (text, expected) => {
	expect(refusal(() => read(text))).not.toContain('t1');
	const message = refusal(() => readSaved(text));
	expect(message).toMatch(expected);
	expect(message).not.toContain('t1');
});

test('an override replaces its namesake in any letter case', () => {
	const merged = mergeHeaders({ Authorization: 'a', 'X-Org': '7' }, { authorization: 'b' });
	expect(merged).toEqual({ authorization: 'b', 'X-Org': '7' });
});

test('printed headers read back the same', () => {
	const header = fc.tuple(
		fc.stringMatching(/^X-[A-Z][a-z]{0,6}$/),
		fc.stringMatching(/^(Bearer )?[a-z\d][a-z\d+/.;]{0,20}={0,2}$/),
	);
	const formats = fc.constantFrom(
		(name, value) => `${name}: ${value}`,
		(name, value) => `${name}=${value}`,
		(name, value) => `-H "${name}: ${value}"`,
	);
	const headers = fc.uniqueArray(header, { selector: ([name]) => name });
	fc.assert(
		fc.property(headers, formats, fc.constantFrom('\n', ' '), (entries, format, separator) => {
			const expected = Object.fromEntries(entries);
			const lines = entries.map((entry) => format(...entry));
			expect(read(lines.join('\n'))).toEqual(expected);
			expect(readSaved(lines.join(separator))).toEqual(expected);
			expect(read(JSON.stringify(expected))).toEqual(expected);
		}),
		SEEDED,
	);
});

test('any text gives headers that fetch accepts, or a fault', () => {
	expectSettingsOrFault(anyText, read, (headers) => {
		expect(() => new Headers(Object.entries(headers))).not.toThrow();
	});
});
