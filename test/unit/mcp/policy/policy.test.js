const fc = require('fast-check');
const {
	parsePolicy,
	reasonByName,
	refuseSentences,
	unmatchedPatterns,
} = require('../../../../nodes/mcp/policy/policy');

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
		'delete_file move_*',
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
		'- **delete_file**: Deletes a file\n- move_* - Moves a file',
		'# The two\ndelete_file // for now\nmove_*',
		'"tools": ["delete_file", "move_*"]',
		'\ufeffdelete_file\u200b,\u00a0move_*',
	];

	test.each(FORMS)('%j blocks those two and no other', (text) => {
		const verdicts = ['delete_file', 'move_file', 'read_file'].map((name) => judge('', text, name));
		expect(verdicts).toEqual(['blocked', 'blocked', undefined]);
	});

	test.each(FORMS)('%j allows those two and no other', (text) => {
		const verdicts = ['delete_file', 'move_file', 'read_file'].map((name) => judge(text, '', name));
		expect(verdicts).toEqual([undefined, undefined, 'not allowed']);
	});

	test.each([',', '[]', '""'])('%j allows nothing', (text) => {
		expect(judge(text, '', 'read')).toBe('not allowed');
	});

	test.each([
		'read\n# write',
		'read\r\n// mark_read, write',
		'read # but never write',
		'- read: Reads, and does not write',
		'- read - Cannot write',
		'**read**',
	])('%j allows nothing that it only mentions', (text) => {
		const verdicts = ['read', 'write', 'mark_read'].map((name) => judge(text, '', name));
		expect(verdicts).toEqual([undefined, 'not allowed', 'not allowed']);
	});

	const TOOLS = ['read_file', 'delete_file', 'write', 'get-sum', 'Get Weather'].map((name) =>
		lone(name),
	);
	const review = (text) => refuseSentences(parsePolicy(text, '', ''), TOOLS);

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
	])('%j is refused, as it would allow what it rules out', (text) => {
		expect(() => review(text)).toThrow(/cannot hold an exception.*as in: read_file, list_\*/);
	});

	test.each([
		...FORMS,
		'read_file write get-sum',
		'read_file gone_now list*',
		'Get Weather, wirte',
		'Get *',
		'gone, write',
		'gone_now\nalso-gone\nwrite\ngone',
	])('%j is no sentence', (text) => {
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
	const policy = parsePolicy('read_* serach', 'delete_.*, My DB__x, write.', '', ['My DB']);
	const tools = ['read_file', 'search', 'delete_file', 'write'].map((name) => lone(name));

	expect(unmatchedPatterns(policy, tools)).toEqual({
		allowedTools: ['serach'],
		blockedTools: ['delete_.*', 'my db__x'],
	});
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
