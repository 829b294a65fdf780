const fc = require('fast-check');
const { ENVIRONMENT, HEADERS, rowsOf } = require('../../../nodes/settings');
const { parseVariableList, withTextList } = require('../../../nodes/settings/textLists');
const {
	SAVED_FORMS,
	SEEDED,
	anyText,
	expectSettingsOrFault,
	refusal,
	visibleText,
} = require('./support');

const read = (text) => parseVariableList(text, 'Variables');
const KIM = { USER: 'kim', TOKEN: 'abc' };
const PEM = '-----BEGIN KEY-----\nQUJD=\n-----END KEY-----';

test.each([
	['', {}],
	['USER=kim\n\nDSN=postgres://h/db?ssl=true', { USER: 'kim', DSN: 'postgres://h/db?ssl=true' }],
	[
		'USER=kim\r\n\r\nDSN=postgres://h/db?ssl=true',
		{ USER: 'kim', DSN: 'postgres://h/db?ssl=true' },
	],
	['USER=kim,TOKEN=abc', KIM],
	['USER=kim TOKEN=abc', KIM],
	['USER=kim, TOKEN=abc\n', KIM],
	['USER=kim; TOKEN=abc', KIM],
	['USER = kim\nTOKEN = abc', KIM],
	['USER = kim TOKEN = abc', KIM],
	['export USER=kim export TOKEN=abc', KIM],
	['# staging USER=kim # OLD=1 TOKEN=abc', KIM],
	['-e USER=kim \\\n-e "TOKEN=abc"', KIM],
	['-e USER=kim -e TOKEN=abc', KIM],
	['-e "USER=kim" -e "TOKEN=abc"', KIM],
	['set USER=kim\n$env:TOKEN = "abc"', KIM],
	['environment:\n  - USER=kim\n  - TOKEN=abc', KIM],
	['USER: kim\nTOKEN: "abc"', KIM],
	['USER: kim TOKEN: abc', KIM],
	['export USER=kim && export TOKEN=abc', KIM],
	['USER=kim \\\n  TOKEN=abc', KIM],
	['- USER=kim - TOKEN=abc', KIM],
	['environment:   - USER=kim   - TOKEN=abc', KIM],
	['USER=kim # me\nTOKEN="abc" # it\'s new', KIM],
	['"USER": "kim",\n"TOKEN": "abc",', KIM],
	['NOTES_KEY=nk-1\nnotes_region=eu', { NOTES_KEY: 'nk-1', notes_region: 'eu' }],
	['# Set READ_ONLY=false to allow writes\nAPI_KEY=abc', { API_KEY: 'abc' }],
	['# its name TITLE=My App', { TITLE: 'My App' }],
	['DSN=host=db user=kim', { DSN: 'host=db user=kim' }],
	['FILTER="open label=bug"', { FILTER: 'open label=bug' }],
	['SCOPES=read,write', { SCOPES: 'read,write' }],
	['OPTS=-Da=1 -Db=2', { OPTS: '-Da=1 -Db=2' }],
	['LDAP=cn=kim,dc=example', { LDAP: 'cn=kim,dc=example' }],
	['LDAP=CN=kim,DC=example,DC=com B=2', { LDAP: 'CN=kim,DC=example,DC=com', B: '2' }],
	['ODBC=Server=h;UID=sa;PWD=x', { ODBC: 'Server=h;UID=sa;PWD=x' }],
	['NOTE=see API: docs', { NOTE: 'see API: docs' }],
	['A=1 B=2\nC=3', { A: '1 B=2', C: '3' }],
	['A="1 B=2" C=(x, D=4)', { A: '1 B=2', C: '(x, D=4)' }],
	["A=O'Brien B=a(b C=it's", { A: "O'Brien", B: 'a(b', C: "it's" }],
	["# staging\nexport CITY='São Paulo'", { CITY: 'São Paulo' }],
	["# staging export CITY='São Paulo'", { CITY: 'São Paulo' }],
	['SECRET=p#ss$word', { SECRET: 'p#ss$word' }],
	['COLOR=#fff\nROOMS=#a #b', { COLOR: '#fff', ROOMS: '#a #b' }],
	['A= B=', { A: '', B: '' }],
	['A=1\nA=2', { A: '2' }],
	['DIR="C:\\new\\temp\\"\nB=D:\\in', { DIR: 'C:\\new\\temp\\', B: 'D:\\in' }],
	[`KEY="${PEM}"\nB=2`, { KEY: PEM, B: '2' }],
	[`KEY=${JSON.stringify(PEM)}`, { KEY: PEM }],
	['{"HOST": "db", "RETRIES": 3}', { HOST: 'db', RETRIES: '3' }],
	['"env": {"HOST": "db", "RETRIES": 3}', { HOST: 'db', RETRIES: '3' }],
	['{"ID": 12345678901234567890, "V": 1.10, "N": null}', { ID: '12345678901234567890', V: '1.10' }],
	['{"EXTRA": {"a": [1, true]}}', { EXTRA: '{"a":[1,true]}' }],
	['EXTRA={"a": 1, "B": "x=y"}', { EXTRA: '{"a": 1, "B": "x=y"}' }],
	['EXTRA="{\\"a\\": 1}"', { EXTRA: '{"a": 1}' }],
])('reads %j', (text, expected) => {
	expect(read(text)).toEqual(expected);
});

test.each(SAVED_FORMS)('reads an .env file with %s', (_form, save) => {
	const text = save('USER=kim\n# where\nCITY="São Paulo"\nDSN=postgres://h/db?ssl=true');
	expect(read(text)).toEqual({ USER: 'kim', CITY: 'São Paulo', DSN: 'postgres://h/db?ssl=true' });
});

describe('the migration to rows', () => {
	const migrated = (list, data) =>
		withTextList(list, data, rowsOf(list, data)).map(({ name, value }) => `${name}=${value}`);
	const saved = { environments: 'A=" 1" B=2 C=3', environmentChanges: '{"B": "20"}' };

	test('gives the text with its changes, values untouched', () => {
		expect(migrated(ENVIRONMENT, saved)).toEqual(['A= 1', 'B=20', 'C=3']);
	});

	test('lets a row replace, remove or add an entry', () => {
		const rows = {
			environmentCount: '3',
			environmentName1: 'A',
			environmentValue1: '10',
			environmentName2: 'B',
			environmentName3: 'c',
		};
		expect(migrated(ENVIRONMENT, { ...saved, ...rows })).toEqual(['C=3', 'A=10', 'c=']);
	});

	test('matches the names of headers in any letter case', () => {
		const data = {
			headers: 'X-A: 1 X-B: 2',
			headerChanges: '{"x-a": "10"}',
			headerCount: '1',
			headerName1: 'x-b',
		};
		expect(migrated(HEADERS, data)).toEqual(['x-a=10']);
	});

	test('leaves out text that was switched off', () => {
		expect(migrated(ENVIRONMENT, { ...saved, environmentKeepEarlier: false })).toEqual([]);
	});

	test('keeps more entries than the dialog has rows', () => {
		const lines = [...Array(30).keys()].map((at) => `V${at}=${at}`);
		expect(migrated(ENVIRONMENT, { environments: lines.join(' ') })).toEqual(lines);
	});
});

test('keeps __proto__ as a name', () => {
	expect(Object.entries(read('__proto__=x'))).toEqual([['__proto__', 'x']]);
	expect(Object.entries(read('{"__proto__": "x"}'))).toEqual([['__proto__', 'x']]);
});

test.each([
	['abc123', /^Variables, line 1 .*NAME=value/],
	['A=1\n\nabc123', /^Variables, line 3 /],
	['A={\n "a": "abc123"\n}', /line 2 .*NAME=value/],
	['abc123==', /line 1 .*NAME=value/],
	['abc123abc123abc=', /line 1 .*NAME=value/],
	['A="abc123\nB="2"', /line 1.*quote that is not closed/],
	['{"A": "1"\n"B": "abc123"}', /line 2.*comma/],
	['{"A": abc123}', /line 1.*double quotes/],
	['NOTES_KEY=abc123 notes_region=eu', /NOTES_KEY seems to hold a second entry/],
	['A=1 TITLE=My abc123== http_proxy=h B=2', /TITLE seems to hold a second entry/],
	['# Set READ_ONLY=false to allow writes API_KEY=abc123', /READ_ONLY may be part of the comment/],
	['A=abc123 # Optional: DEBUG=1 for more logs', /DEBUG may be part of the comment/],
	['# To write, use READ_ONLY=false API_KEY=abc123', /READ_ONLY may be part of the comment/],
	['A=1 A=abc123', /A is set twice/],
	['A=abc123\0', /null character/],
	['A=1\nTOKEN=***', /line 2: TOKEN .*Type the value again/],
	['{"TOKEN": "***"}', /TOKEN .*Type the value again/],
	['__n8n_BLANK_VALUE_abc123 B=2', /Type the value again/],
	['{"mcpServers": {"a": {"command": "abc123"}}}', /Pasted Configuration/],
])('refuses %j without quoting a value', (text, expected) => {
	const message = refusal(() => read(text));
	expect(message).toMatch(expected);
	expect(message).not.toContain('abc123');
});

test('refuses text past the limits of size and nesting', () => {
	expect(refusal(() => read(`A=${'x'.repeat(1_000_000)}`))).toContain('1,000,000 characters');
	expect(refusal(() => read(`{"A": ${'['.repeat(100_000)}`))).toContain('64 levels');
});

test('printed variables read back the same', () => {
	const values = visibleText.map((value) => value.replaceAll("'", ''));
	const variables = fc.dictionary(fc.stringMatching(/^[A-Z][A-Z\d_]{0,8}$/), values);
	fc.assert(
		fc.property(variables, fc.constantFrom('\n', '\r\n', ' ', ','), (expected, separator) => {
			const lines = Object.entries(expected).map(([name, value]) => `${name}='${value}'`);
			expect(read(lines.join(separator))).toEqual(expected);
			expect(read(JSON.stringify(expected, null, 2))).toEqual(expected);
		}),
		SEEDED,
	);
});

test('any text gives variables that a process accepts, or a fault', () => {
	expectSettingsOrFault(anyText, read, (variables) => {
		for (const [name, value] of Object.entries(variables)) {
			expect(name).toMatch(/^[^=\0]+$/);
			expect(value).not.toContain('\0');
		}
	});
});
