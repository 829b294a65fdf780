const { GlobSet } = require('../../../../nodes/mcp/policy/globs');

const numbered = (count, spell) => Array.from({ length: count }, (_, at) => spell(at));

/** A name that counts how often it is looked at. */
function watched(name, counter) {
	const text = Object(name);
	return new Proxy(text, {
		get(_, key) {
			counter.looks++;
			return typeof text[key] === 'function' ? text[key].bind(text) : text[key];
		},
	});
}

test.each([
	['a prefix', (at) => `service_${at}_*`],
	['a middle', (at) => `*_${at}_*`],
	['several pieces', (at) => `*vice*_${at}_*item*`],
])('of 1,000 globs with %s, a name is tried against few', (_, spell) => {
	const globs = new GlobSet(numbered(1000, spell));
	const counter = { looks: 0 };
	const names = numbered(250, (at) => watched(`service_${at * 20}_get_item`, counter));

	const matched = names.filter((name) => globs.matching(name).length > 0);

	expect(matched).toHaveLength(50);
	// Trying each glob takes over 1,000 looks for a name.
	expect(counter.looks / names.length).toBeLessThan(500);
});
