// Whatever an expression gives, the field has the entries that were typed, or is refused.
const fc = require('fast-check');
const { Fault } = require('../../../nodes/util/fault');
const { readArguments } = require('../../../nodes/mcp/call/readArguments');
const { clientSettings } = require('../../../nodes/n8n/credentials/clientSettings');
const { CONNECTION_TYPES } = require('../../../nodes/n8n/credentials/connectionTypes');
const { ruleAt } = require('../../../nodes/n8n/expressions/fieldRules');

const SEEDED = { seed: 10, numRuns: 150 };
const SECRET = 'hidden-secret';

const PIECES = [
	...' \n\r\t"\'\\,;:=#&{}[]$`',
	...['bob', 'NODE_OPTIONS=--x', 'Authorization: Bearer other', '--flag', '-H ', 'export '],
	...['", "EXTRA": "', '", "', '\\"', '\\n', '\\u0022', '\u2028', '“', '//', '/*'],
	...['${API_KEY}', '$API_KEY', '<API_KEY>', '{{API_KEY}}', '\\u0024{API_KEY}', '***'],
];
const values = fc.string({ unit: fc.constantFrom(...PIECES), minLength: 1, maxLength: 5 });

/** `§` stands for the expression. */
function filled(field, text, value) {
	const { label, join } = ruleAt([field]);
	return join({ field: label, typed: text.split('§'), values: [value] });
}

const KEY_ROW = (key) => ({
	[`${key}Count`]: '1',
	[`${key}Name1`]: 'API_KEY',
	[`${key}Value1`]: SECRET,
});
const BASE = {
	cmd: { command: 'node', ...KEY_ROW('environment') },
	http: { httpStreamUrl: 'http://127.0.0.1/mcp', urlKey: SECRET },
	config: KEY_ROW('variable'),
};

function addressOf(kind, fields) {
	const type = CONNECTION_TYPES.find(({ value }) => value === kind);
	return clientSettings({ type, id: '1', data: { ...BASE[kind], ...fields } }).servers[0].address;
}

/** The address with the entry that holds the value blanked, and that entry. */
function split(address, pick) {
	const { url, ...rest } = structuredClone(address);
	const parts = { ...rest, query: url && Object.fromEntries(new URL(url).searchParams) };
	const [list, key] = pick;
	const entry = parts[list][key];
	parts[list][key] = '';
	return { others: parts, entry };
}

const server = (entry) => `{"mcpServers": {"a": ${entry}}}`;

test.each([
	['cmd', 'environments', 'USER_ID=§', ['env', 'USER_ID']],
	['cmd', 'environments', 'A=1\nUSER_ID="§"\nB=2', ['env', 'USER_ID']],
	['cmd', 'environments', 'A=1 USER_ID=u-§ B=2', ['env', 'USER_ID']],
	['cmd', 'environments', '{"USER_ID": "§", "B": "2"}', ['env', 'USER_ID']],
	['cmd', 'environmentChanges', '{"USER_ID": "§"}', ['env', 'USER_ID']],
	['cmd', 'args', 's.js --user § --safe', ['args', 2]],
	['cmd', 'args', 's.js "--user=§" --safe', ['args', 1]],
	['cmd', 'args', 's.js\n--user\n§\n--safe', ['args', 2]],
	['cmd', 'args', '["s.js", "§", "--safe"]', ['args', 1]],
	['cmd', 'command', 'node s.js --user § --safe', ['args', 2]],
	['http', 'headers', 'X-User: §', ['headers', 'X-User']],
	['http', 'headers', 'Authorization: Bearer own\nX-User: §\nX-B: 2', ['headers', 'X-User']],
	['http', 'headers', '{"X-User": "§"}', ['headers', 'X-User']],
	['http', 'httpStreamUrl', 'http://127.0.0.1/mcp?user=§&safe=1', ['query', 'user']],
	['config', 'config', server('{"command": "node", "args": ["s.js", "§"]}'), ['args', 1]],
	['config', 'config', server('{"command": "node s.js § --safe"}'), ['args', 1]],
	['config', 'config', server('{"command": "node", "env": {"U": "§"}}'), ['env', 'U']],
	[
		'config',
		'config',
		server('{"url": "http://127.0.0.1", "headers": {"U": "§"}}'),
		['headers', 'U'],
	],
	['config', 'config', '[mcp_servers.a]\ncommand = "node"\nargs = ["s.js", "§"]', ['args', 1]],
	['config', 'config', 'claude mcp add a -e U=§ -- node s.js', ['env', 'U']],
	[
		'config',
		'config',
		'claude mcp add --transport http a "http://127.0.0.1/?u=§&safe=1"',
		['query', 'u'],
	],
	['config', 'config', server('{"url": "http://127.0.0.1/?u=§&safe=1"}'), ['query', 'u']],
])('%s: %s as %j', (kind, field, text, pick) => {
	const read = (value) => split(addressOf(kind, { [field]: filled(field, text, value) }), pick);
	const plain = read('bob');
	expect(plain.entry).toContain('bob');

	const addsNothing = (value) => {
		let given;
		try {
			given = read(value);
		} catch (error) {
			if (error instanceof Fault) return;
			throw error;
		}
		expect(given.others).toEqual(plain.others);
		expect(given.entry).not.toContain(SECRET);
	};
	fc.assert(fc.property(values, addsNothing), {
		...SEEDED,
		examples: PIECES.map((piece) => [piece]),
	});
});

test.each(['sseUrl', 'messagesPostEndpoint', 'serverUrl', 'uriOverride'])(
	'a value in %s is filled in as in any URL',
	(field) => {
		const url = new URL(filled(field, 'http://127.0.0.1/?user=§&safe=1', 'bob&safe=0'));

		expect([...url.searchParams]).toEqual([
			['user', 'bob&safe=0'],
			['safe', '1'],
		]);
	},
);

test.each(['bob NODE_OPTIONS=--no-warnings', 'a\nB=1', 'it\'s "x" # y', 'C:\\new'])(
	'the variable and the argument %j arrive whole',
	(value) => {
		const { env, args } = addressOf('cmd', {
			environments: filled('environments', 'USER_ID=§', value),
			args: filled('args', 's.js --user §', value),
		});

		expect([env.USER_ID, args]).toEqual([value, ['s.js', '--user', value]]);
	},
);

test.each(['{"customer": "C1", "note": "§"}', '{"customer": "C1", "note": §}'])(
	'no value adds or replaces a parameter in %s',
	(text) => {
		const pieces = fc.oneof(values, fc.constant('1, "customer": "C2"'), fc.json());
		const addsNothing = (value) => {
			let args;
			try {
				args = readArguments(filled('toolParameters', text, value));
			} catch (error) {
				if (error instanceof Fault) return;
				throw error;
			}
			expect({ ...args, note: 0 }).toEqual({ customer: 'C1', note: 0 });
		};
		fc.assert(fc.property(pieces, addsNothing), SEEDED);
	},
);

test.each([
	['environments', '§=1', 'NODE_OPTIONS'],
	['environments', 'A=1\n§', 'NODE_OPTIONS=x'],
	['headers', '{"§": "1"}', 'Authorization'],
	['allowedTools', 'read_file, §', 'a, delete_file'],
	['allowedTools', 'read_§', '*'],
	['allowedTools', '§*', ''],
])('%s as %j refuses %j', (field, text, value) => {
	expect(() => filled(field, text, value)).toThrow(/nothing was run/i);
});
