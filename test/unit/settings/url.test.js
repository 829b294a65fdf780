const fc = require('fast-check');
const { parseUrl } = require('../../../nodes/settings/address');
const { SEEDED, anyText, expectSettingsOrFault, refusal } = require('./support');

const read = (text) => parseUrl(text, 'URL');
const ADDRESS = 'https://kim:pw@example.test/mcp?key=a%20b';

test.each([
	`  ${ADDRESS} \r\n`,
	`\uFEFF\u00A0${ADDRESS}\u200B`,
	`"${ADDRESS}",`,
	`“${ADDRESS}”`,
	`<${ADDRESS}>`,
	`\`${ADDRESS}\``,
	`[server](${ADDRESS})`,
])('reads %j', (text) => {
	expect(read(text)).toBe(ADDRESS);
});

test.each([
	[' ', /^URL is empty/],
	['example.test/mcp?key=s3cret', /must start with https:\/\/ or http:\/\//],
	['localhost:3000/s3cret', /must start with/],
	['wss://kim:s3cret@example.test', /must start with/],
	['npx -y pkg --key s3cret', /Command Line credential/],
	['{"url": "https://example.test/s3cret"}', /Pasted Configuration/],
	['https://example.test/mcp --header s3cret', /space/],
	['https://kim:s3cret@<host>/mcp', /not a valid address/],
	['https://kim:s3cret#1@example.test', /%23/],
	['claude mcp add notes https://example.test/s3cret', /Pasted Configuration/],
])('refuses %j without quoting it', (text, expected) => {
	const message = refusal(() => read(text));
	expect(message).toMatch(expected);
	expect(message).not.toContain('s3cret');
});

test('keeps a quote and a comma that end the URL itself', () => {
	expect(read("http://h/?a='b',")).toBe("http://h/?a='b',");
});

test('a URL reads back the same', () => {
	const urls = fc.webUrl({ withQueryParameters: true }).filter((url) => URL.canParse(url));
	fc.assert(
		fc.property(urls, (url) => {
			expect(read(` ${url} `)).toBe(url);
		}),
		SEEDED,
	);
});

test('any text gives an http URL or a fault', () => {
	const texts = fc.oneof(
		anyText,
		anyText.map((text) => `http://h${text}`),
	);
	expectSettingsOrFault(texts, read, (url) => expect(new URL(url).protocol).toMatch(/^https?:$/));
});
