const fc = require('fast-check');
const {
	changedParts,
	formatPin,
	joinPins,
	reasonByPin,
} = require('../../../../nodes/mcp/policy/pins');
const { parsePolicy } = require('../../../../nodes/mcp/policy/policy');

const SEEDED = { seed: 5, numRuns: 200 };
const PARTS = ['title', 'description', 'inputSchema', 'outputSchema', 'annotations'];

const judge = (pins, tool) => reasonByPin(parsePolicy('', '', pins).pins, tool.name, tool);
const pinOf = (tool) => formatPin(tool.name, tool);

const TOOL = {
	name: 'read café',
	description: 'Reads a file',
	inputSchema: { type: 'object', properties: { path: { type: 'string' } } },
	annotations: { readOnlyHint: true },
};
// Credentials hold pins like this one. If this test fails, the format needs a new version.
const SAVED =
	'v1:read%0020caf%00e9:0.eD00OvryfkzE-Wzt-Mksi8wG671BDLikppGBJMC-Q_w.U1gtnXIpgm51CXrEeHh8pAPJTOdORhFXG-GwPHBpUsw.0.iAP7S0lxMn5Se_wAf2lMJdVVO6_8Ss0AeEyGrpff0FY';

test('a saved v1 pin is still written and still accepted', () => {
	expect(pinOf(TOOL)).toBe(SAVED);
	expect(judge(SAVED, TOOL)).toBeUndefined();
});

const OTHER = pinOf({ name: 'other', inputSchema: {} });

test.each([
	['with spaces around', ` ${OTHER} ${SAVED}\u200b\n`],
	['one a line', `${OTHER}\r\n${SAVED}`],
	['in quotes', `"${OTHER} ${SAVED}"`],
	['with their key', `"pinnedTools": "${OTHER} ${SAVED}",`],
	['as an item', JSON.stringify([{ pinnedTools: `${OTHER} ${SAVED}` }], null, 2)],
	['as a list', JSON.stringify([OTHER, SAVED])],
])('pins are read %s', (_, text) => {
	expect(judge(text, TOOL)).toBeUndefined();
	expect(judge(text, { ...TOOL, name: 'third' })).toBe('new');
});

test.each([
	['cut short', OTHER.slice(0, -3)],
	['a plain name', 'read_file'],
	['of a later version', OTHER.replace('v1', 'v2')],
])('an entry that is %s withholds even a well-pinned tool', (_, entry) => {
	expect(() => judge(`${SAVED} ${entry}`, TOOL)).toThrow(/Entry 2 .* Pinned Tools cannot be read/);
});

test.each([joinPins([]), '[]', '""'])('%s pins nothing, so every tool is new', (text) => {
	expect(judge(text, TOOL)).toBe('new');
});

describe('for any tool', () => {
	const text = fc.string({ unit: 'binary', maxLength: 8 });
	const object = fc.dictionary(text, fc.jsonValue({ maxDepth: 3 }), { maxKeys: 4 });
	const tools = fc.record(
		{
			name: fc.string({ unit: 'binary', minLength: 1 }),
			title: text,
			description: text,
			inputSchema: object,
			outputSchema: object,
			annotations: object,
		},
		{ requiredKeys: ['name', 'inputSchema'] },
	);

	function withKeysReversed(value) {
		if (Array.isArray(value)) return value.map(withKeysReversed);
		if (typeof value !== 'object' || value === null) return value;
		const members = Object.entries(value).map(([key, member]) => [key, withKeysReversed(member)]);
		return Object.fromEntries(members.reverse());
	}

	test('its pin is accepted, in any order of keys', () => {
		const isAccepted = (tool) => judge(pinOf(tool), withKeysReversed(tool)) === undefined;
		fc.assert(fc.property(tools, isAccepted), SEEDED);
	});

	test('a change to any part is noticed and named', () => {
		const isNamed = (tool, part) => {
			const isText = part === 'title' || part === 'description';
			const value = isText
				? `${tool[part] ?? ''}\u200b`
				: { ...tool[part], anotherLongerKey: null };
			const changed = { ...tool, [part]: value };
			const { pins } = parsePolicy('', '', pinOf(tool));
			expect(judge(pinOf(tool), changed)).toBe('changed');
			expect(changedParts(pins, tool.name, changed)).toEqual([part]);
		};
		fc.assert(fc.property(tools, fc.constantFrom(...PARTS), isNamed), SEEDED);
	});

	test('its pin vouches for no other name', () => {
		const isNew = (tool, name) =>
			name === tool.name || judge(pinOf(tool), { ...tool, name }) === 'new';
		fc.assert(fc.property(tools, text, isNew), SEEDED);
		expect(judge(SAVED, { ...TOOL, name: 'read%0020caf%00e9' })).toBe('new');
	});
});
