const { credentialAddresses } = require('../../../nodes/settings/credentialAddresses');
const { ONE_VALUE } = require('../../../nodes/settings/oneValue');
const { refusal } = require('../settings/support');

const STAND_IN = '__n8n_BLANK_VALUE_e5362baf-c777-4d57-a609-6eaf1f9e87f6';
const URL = 'https://notes.test/mcp';

const rows = (key, ...entries) => ({
	[`${key}Count`]: String(entries.length),
	...Object.fromEntries(
		entries.flatMap(([name, value], at) => [
			[`${key}Name${at + 1}`, name],
			[`${key}Value${at + 1}`, value],
		]),
	),
});
const addressOf = (value, data) => credentialAddresses({ value }, data)[0].address;
const http = (data) => addressOf('http', { httpStreamUrl: URL, ...data });
const command = (data) => addressOf('cmd', { command: 'npx', args: 'notes', ...data });
const pasted = (entry, data) => addressOf('config', { config: JSON.stringify(entry), ...data });

test.each([
	't1',
	' t1\n',
	'\uFEFFt1\u200B',
	'"t1"',
	"'t1'",
	'“t1”',
	'Bearer t1',
	'bearer\u00A0t1',
	'Authorization: Bearer t1',
	'Authorization=Bearer t1',
	'"Authorization": "Bearer t1",',
	`${STAND_IN}t1`,
	`${STAND_IN.slice(0, 9)}t1${STAND_IN.slice(9)}`,
])('Bearer Token reads %j', (bearerToken) => {
	expect(http({ bearerToken }).headers).toEqual({ Authorization: 'Bearer t1' });
});

test.each([
	['KEY', 'k1'],
	[' KEY= ', ' k1\r\n'],
	['"KEY":', 'k1'],
	['${KEY}', 'k1'],
	['\uFEFFKEY\u200B', '\u200Bk1'],
	['“KEY”', 'k1'],
	['KEY', `${STAND_IN}k1`],
])('a row reads %j and %j', (name, value) => {
	expect(command(rows('environment', [name, value])).env).toEqual({ KEY: 'k1' });
});

test.each(['a=b', 'postgres://kim:pw@h/db?ssl=true', 'a # b', '{"a": 1}', 'QUJD\nRA==', '<br>'])(
	'a value keeps %j whole',
	(value) => {
		expect(command(rows('environment', ['KEY', value])).env).toEqual({ KEY: value });
	},
);

test.each([
	[() => command(rows('environment', ['KEY=s3cret', ''])), /Variable 1 Name holds more/],
	[() => command(rows('environment', ['KEY', 'KEY=s3cret'])), /Value holds a name as well/],
	[() => command(rows('environment', ['KEY', 's3cret\r\nregion=eu'])), /holds a name as well/],
	[() => command(rows('environment', ['KEY', 's3cret\n  REGION = eu'])), /holds a name as well/],
	[() => command(rows('environment', ['A', '1'], ['A', 's3cret'])), /have the same name/],
	[() => command(rows('environment', ['A', `${STAND_IN.slice(0, -1)}s3cret`])), /edited in part/],
	[() => command(rows('environment', ['A', 'your-api-key'])), /placeholder your-api-key/],
	[() => command({ args: 'notes --key ${API_KEY}' }), /add one named API_KEY/],
	[() => command({ args: 'notes --key <YOUR_API_KEY>' }), /placeholder <YOUR_API_KEY>/],
	[() => http(rows('header', ['X-Key', 's3cret\nX-Org: 7'])), /X-Key holds a character/],
	[() => http({ bearerToken: '<token>' }), /Bearer Token still holds the placeholder/],
	[() => http({ bearerToken: 'Bearer ' }), /Bearer Token holds no token/],
	[() => http({ bearerToken: 'a', ...rows('header', ['authorization', 's3cret']) }), /both set/],
	[() => http({ httpStreamUrl: `${URL}?k=\${KEY}` }), /Enter its value in Key in URL/],
	[() => http({ httpStreamUrl: `${URL}?k={{NOTES_KEY}}` }), /placeholder {{NOTES_KEY}}/],
	[() => http({ headers: 'X-Key: s3cret tenant=acme' }), /second entry.*empty .*"Headers as Text/],
	[() => pasted({ url: URL, headers: { K: 'Bearer [YOUR_TOKEN]' } }), /add one named TOKEN/],
])('slip %# is named, and no secret is quoted', (read, expected) => {
	const message = refusal(read);
	expect(message).toMatch(expected);
	expect(message).not.toContain('s3cret');
});

test("a README's placeholders are filled from the variables, wherever they stand", () => {
	const variables = rows('variable', ['API_KEY', 'k1'], ['NOTES_TOKEN', 't1']);
	const entry = {
		command: 'npx',
		args: ['notes', '--key=<YOUR_API_KEY>'],
		env: { NOTES_TOKEN: 'your-token-here', OTHER: '{{API_KEY}}' },
	};

	expect(pasted(entry, variables)).toMatchObject({
		args: ['notes', '--key=k1'],
		env: { NOTES_TOKEN: 't1', OTHER: 'k1' },
	});
});

test('a shell reads a variable itself, and never gets its value as code', () => {
	const data = { command: 'sh', args: '-c "notes ${KEY}"', ...rows('environment', ['KEY', 'a;b']) };

	expect(command(data).args).toEqual(['-c', 'notes ${KEY}']);
});

describe.each([
	['arguments', 'notes --key <YOUR_API_KEY> --user ', ''],
	['arguments', '["notes", "${API_KEY}", "', '"]'],
	['command', 'npx notes --user=', ''],
	['configuration', '{"url": "https://notes.test/?key=<API_KEY>&user=', '"}'],
])('in %s, an expression after %j', (kind, before, after) => {
	const join = (...values) =>
		ONE_VALUE[kind]({ field: 'F', typed: [before, ...values.slice(1).fill(''), after], values });

	test.each([
		[['<API_KEY>']],
		[['{{API_KEY}}']],
		[['your_api_key']],
		[['***']],
		[['<API_\u200BKEY>']],
		[['\\u003cAPI_KEY>']],
		[['$\\u007bAPI_KEY}']],
		[['your_', 'api_key']],
	])('cannot ask for a secret with %j', (values) => {
		expect(() => join(...values)).toThrow('may not hold a placeholder');
	});

	test('gives other text', () => {
		expect(join('<b>')).toContain('<b>');
	});
});

test('an expression cannot complete a placeholder that typed text begins', () => {
	const template = { field: 'F', typed: ['notes <', '>'], values: ['API_KEY'] };

	expect(() => ONE_VALUE.arguments(template)).toThrow('may not hold a placeholder');
});
