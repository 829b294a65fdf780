const { testWithRealTools } = require('../mcp/catalogue/realTools');
const { sent } = require('./providers');

/** Expects everything that the original says to be in the offered schema, as a keyword or as text. */
function expectIntact(original, offered) {
	const text = offered.description ?? '';
	if (original.description?.trim()) expect(text).toContain(original.description);
	if ('default' in original) expect(text).toContain(`Default: ${JSON.stringify(original.default)}`);
	for (const keyword of ['format', 'pattern', 'exclusiveMinimum', 'exclusiveMaximum']) {
		const value = original[keyword];
		if (value !== undefined) expect(text).toContain(value === true ? 'Not the m' : String(value));
	}
	for (const keyword of ['minimum', 'maximum', 'minLength', 'maxLength', 'minItems']) {
		if (keyword in original) expect(offered[keyword]).toBe(original[keyword]);
	}
	for (const value of original.enum ?? ('const' in original ? [original.const] : [])) {
		expect(offered.enum ?? text).toContain(offered.enum ? value : JSON.stringify(value));
	}
	if (typeof original.type === 'string') expect(offered.type).toBe(original.type);
	else if (original.type) expect(original.type).toContain(offered.type);
	if (original.$ref) expect(offered.description ?? offered.properties).toBeTruthy();
	if (original.items) expectIntact(original.items, offered.items);
	if (original.properties) {
		const required = new Set(original.required);
		expect(new Set(Object.keys(offered.properties))).toEqual(
			new Set([...Object.keys(original.properties), ...required]),
		);
		expect(new Set(offered.required)).toEqual(required);
		for (const [name, member] of Object.entries(original.properties))
			expectIntact(member, offered.properties[name]);
	}
	for (const branch of original.anyOf ?? []) {
		if (!branch.type || branch.type === offered.type) expectIntact(branch, offered);
		else if (branch.type === 'null') expect(text).toContain('May be null');
		else if (branch.type !== 'integer' || offered.type !== 'number')
			expect(text).toMatch(new RegExp(`Also accepts: .*${branch.type}`));
	}
}

testWithRealTools('every real tool reaches the providers with its parameters intact', (tools) => {
	const damaged = tools.flatMap(({ name, inputSchema }) => {
		try {
			expectIntact(inputSchema, sent(inputSchema));
			return [];
		} catch (error) {
			return [`${name}: ${error.message}`];
		}
	});
	expect(damaged).toEqual([]);
});
