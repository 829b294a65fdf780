const fc = require('fast-check');
const { parsePolicy, reasonByName, assertNoProse } = require('../../../../nodes/mcp/policy/policy');

const SEEDED = { seed: 5, numRuns: 500 };

const lone = (own, server) => ({ own, offered: own, qualified: server && `${server}__${own}` });
const among = (server, own) => ({ ...lone(own, server), offered: `${server}__${own}` });
const judge = (allowed, blocked, names) =>
	reasonByName(parsePolicy(allowed, blocked, ''), typeof names === 'string' ? lone(names) : names);

describe('a list of tools', () => {
	const FORMS = [
		'delete_file,move_*',
		' delete_file , move_* ,',
		'delete_file\r\n\r\nmove_*\r\n',
		'1. delete_file\n2. move_*',
		'[\n  "delete_file",\n  "move_*"\n]',
		'delete_file; move_*',
		'delete_file|move_*',
		'["delete_file", "move_*"]',
		'- delete_file\n- move_*',
		'* `delete_file`\n* `move_*`\n* ',
		'“delete_file”，“move_*”',
		'DELETE_FILE, Move_*',
		'delete\\_file, move\\_\\*',
		'delete_file, move_*.',
		'delete_file()\nmove_*()',
		'•delete_file\n•move_*',
		'- **delete_file**\n- move_*',
		'# The two\ndelete_file // for now\nmove_*',
		'"tools": ["delete_file", "move_*"]',
		'\ufeffdelete_file\u200b,\u00a0move_*',
	];

	const WITH_MORE = ['delete_file move_*', '- **delete_file**: Deletes it\n- move_* - Moves it'];

	test.each([...FORMS, ...WITH_MORE])('%j blocks those two and no other', (text) => {
		const verdicts = ['delete_file', 'move_file', 'read_file'].map((name) => judge('', text, name));
		expect(verdicts).toEqual(['blocked', 'blocked', undefined]);
	});

	test.each(FORMS)('%j allows those two and no other', (text) => {
		const verdicts = ['delete_file', 'move_file', 'read_file'].map((name) => judge(text, '', name));
		expect(verdicts).toEqual([undefined, undefined, 'not allowed']);
	});

	test.each([',', '[]', '""', '# read'])('%j names no tool, which is an error', (text) => {
		expect(() => judge(text, '', 'read')).toThrow(`Allowed Tools has "${text}" from line 1 on`);
	});

	test.each(['read\n# write', 'read\r\n// mark_read, write', 'read # but never write', '**read**'])(
		'%j allows nothing that it only mentions',
		(text) => {
			const verdicts = ['read', 'write', 'mark_read'].map((name) => judge(text, '', name));
			expect(verdicts).toEqual([undefined, 'not allowed', 'not allowed']);
		},
	);

	const TOOLS = ['read_file', 'delete_file', 'write', 'get-sum', 'Get Weather'].map((name) =>
		lone(name),
	);
	const review = (text) => assertNoProse(parsePolicy(text, '', ''), TOOLS);

	test.each([
		'*, !write',
		'* !write',
		'*, -write',
		'* except write',
		'All but write',
		'not write',
		'read_*\nexcept\nwrite',
		'read_file, never delete_file',
		'read_* without delete_file',
		'read_* (no delete_file)',
		'read_* *not* delete_file',
		'alles außer delete_file',
		'read_file, кроме delete_file',
		'read_file，不要delete_file write',
		'Allowed:\nread_file\nForbidden:\ndelete_file',
		'Verboten:\ndelete_file',
		'read_*\nsauf\ndelete_file',
		'delete_file hariç',
		'"disabledTools": ["delete_file"]',
		'"disabledTools":["gone","delete_file"]',
		'["*", "!write"]',
		'*, "except write"',
		'write:no, write：no',
		...WITH_MORE,
	])('%j is refused, as it would allow what it rules out', (text) => {
		expect(() => review(text)).toThrow(/ in line \d, .*as in: read_file, list_\*/);
	});

	test.each([
		['write_file: no', '"write_file: no" in line 1'],
		['# Safe\r\nread_file\r\n\r\n- write - never', '"write - never" in line 4'],
		['\n"tools": [\n"read_file", "!write"]', '"!write" in line 3'],
		['read_*, get-sum\nexcept\nwrite', '"except" in line 2'],
	])('the error for %j names the line', (text, place) => {
		expect(() => review(text)).toThrow(`Allowed Tools has ${place}, which is not a tool's name`);
	});

	test('a name with a space allows neither of its words, and a name may hold a colon', () => {
		expect(judge('Get Weather', '', 'get')).toBe('not allowed');
		expect(judge('git:push, git:log*', '', 'git:push')).toBeUndefined();
	});

	test.each([
		...FORMS,
		'Get Weather, wirte',
		'Get *',
		'gone, write',
		'gone_now\nalso-gone\nwrite\ngone',
	])('%j is a list of names', (text) => {
		expect(() => review(text)).not.toThrow();
	});

	test('a remark takes nothing out of Blocked Tools', () => {
		expect(judge('', '# risky: write, drop', 'drop')).toBe('blocked');
	});

	test('a star after a space does not allow everything', () => {
		expect(judge('Get *', '', 'Get Weather')).toBeUndefined();
		expect(judge('Get *', '', 'Delete All')).toBe('not allowed');
	});

	test('a star alone matches everything', () => {
		expect(judge('', '* , other', 'read')).toBe('blocked');
		expect(judge('*', '', 'read')).toBeUndefined();
	});

	test.each(['drop[all]', "it's", '__proto__', 'a.b+c(d)'])(
		'the name %j can be blocked',
		(name) => {
			expect(judge('', name, name)).toBe('blocked');
		},
	);

	test('an invisible character does not take a name out of a block', () => {
		expect(judge('', 'delete_*', 'de\u200blete_file')).toBe('blocked');
	});
});

describe('server prefixes', () => {
	test('a plain name holds on every server, a prefixed one on its own', () => {
		expect(judge('', 'push', among('git', 'push'))).toBe('blocked');
		expect(judge('', 'git__*', among('git', 'push'))).toBe('blocked');
		expect(judge('', 'git__*', among('mail', 'push'))).toBeUndefined();
		expect(judge('git__push', '', among('mail', 'push'))).toBe('not allowed');
	});

	test("a server cannot borrow another's allowance", () => {
		expect(judge('git__*', '', among('mail', 'git__send'))).toBe('not allowed');
		expect(judge('read*', '', among('reader', 'delete'))).toBe('not allowed');
	});

	test("a lone server's name counts only where the pattern has a prefix", () => {
		expect(judge('', 'files__write', lone('write', 'files'))).toBe('blocked');
		expect(judge('', '*file*', lone('list_folder', 'files'))).toBeUndefined();
	});
});

test('patterns that match no tool are found', () => {
	const policy = parsePolicy('read_*, serach', 'delete_.*, My DB__x, write.', '', ['My DB']);
	const tools = ['read_file', 'search', 'delete_file', 'write'].map((name) => lone(name));

	expect(policy.allowed.unmatchedAmong(tools)).toEqual(['serach']);
	expect(policy.blocked.unmatchedAmong(tools)).toEqual(['delete_.*', 'my db__x']);
});

describe('globs', () => {
	const textOf = (units) =>
		fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 7 });
	const names = textOf('abAB_.*');
	// A closing full stop may be punctuation, and double stars bold type.
	const patterns = textOf('abAB_.**?').filter((pattern) => !/\.$|\*\*[^*]+\*\*/.test(pattern));

	test('match as the equivalent regular expression does', () => {
		const agrees = (pattern, name) => {
			const source = pattern.replaceAll('.', '\\.').replaceAll('?', '.').replaceAll('*', '.*');
			const matches = new RegExp(`^${source}$`, 'i').test(name);
			expect(judge('', pattern, name)).toBe(matches ? 'blocked' : undefined);
			expect(judge(pattern, '', name)).toBe(matches ? undefined : 'not allowed');
		};
		fc.assert(fc.property(patterns, names, agrees), { ...SEEDED, numRuns: 3000 });
	});

	test('blocked wins, whatever else either list holds', () => {
		const others = fc.array(patterns);
		const staysBlocked = (allowed, blocked, name) =>
			judge([...allowed, name].join(), [...blocked, name].join('\n'), name) === 'blocked';
		fc.assert(fc.property(others, others, names, staysBlocked), SEEDED);
	});

	test('do not backtrack without end on a name that the server chose', () => {
		expect(judge('', `${'*a'.repeat(30)}b`, 'a'.repeat(100_000))).toBeUndefined();
	});
});
