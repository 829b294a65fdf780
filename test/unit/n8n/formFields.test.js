const fc = require('fast-check');
const { formFields } = require('../../../nodes/n8n/editor/formFields');
const { decodeText, encodeText } = require('../../../nodes/n8n/editor/inertText');

const fieldFor = (schema, root) => formFields('tool', { properties: { x: schema }, ...root })[0];

test.each([
	[{ type: 'string' }, 'string'],
	[{ type: 'integer' }, 'number'],
	[{ type: ['number', 'null'] }, 'number'],
	[{ type: 'array', items: { type: 'string' } }, 'list'],
	[{ anyOf: [{ type: 'array' }, { type: 'null' }] }, 'array'],
	[{ $ref: '#/$defs/place' }, 'object'],
	[{ type: ['string', 'array'] }, undefined],
	[{}, undefined],
])('%j gets an input of type %s', (schema, type) => {
	const field = fieldFor(schema, { $defs: { place: { type: 'object' } } });
	expect(field.holds ?? field.type).toBe(type);
});

test.each([
	[{ type: 'boolean' }, [true, false]],
	[{ anyOf: [{ type: 'boolean' }, { type: 'null' }] }, [true, false]],
	[{ enum: ['a', 2, null] }, ['a', 2]],
	[{ oneOf: [{ const: 'a' }, { const: 'b' }] }, ['a', 'b']],
	[{ anyOf: [{ enum: ['a'] }, { type: 'string' }] }, undefined],
])('%j offers the choices %j', (schema, values) => {
	expect(fieldFor(schema).options?.map(({ value }) => value)).toEqual(values);
});

test('a default is shown and not filled in', () => {
	const field = fieldFor({ type: 'integer', default: 10, description: 'How\nmany' });

	expect(field.displayName).toBe('x: number (default: 10) – How many');
	expect(field).not.toHaveProperty('defaultValue');
});

test('of a union, every parameter is offered, and required only if each branch requires it', () => {
	const branch = (name) => ({
		properties: { [name]: { type: 'number' }, kind: { const: name } },
		required: [name, 'kind'],
	});
	const fields = formFields('tool', { oneOf: [branch('side'), branch('radius')] });

	expect(fields.map(({ id, required, type, holds }) => [id, required, holds ?? type])).toEqual([
		['kind', true, 'options'],
		['side', false, 'number'],
		['radius', false, 'number'],
	]);
});

const awkwardText = fc
	.array(fc.constantFrom('=', '{{', '}}', '%:', '%3D', '"]', ' ', 'é', '<b>', '__proto__'), {
		maxLength: 4,
	})
	.map((pieces) => pieces.join(''));

test('no text of a server is saved in a form that n8n would evaluate, and all of it reads back', () => {
	fc.assert(
		fc.property(awkwardText, awkwardText, (name, text) => {
			const properties = Object.fromEntries([[name, { enum: [text], description: text }]]);
			const [field] = formFields(text, { properties, required: [name] });

			const { id, displayName, builtFor, options } = field;
			for (const saved of [id, displayName, builtFor, ...Object.values(options[0])]) {
				expect(saved).not.toMatch(/^=/);
			}
			expect(field.options[0].value).not.toContain('{{');
			// The editor quotes these two in its warnings, which it shows as HTML.
			expect(id + options[0].value).not.toContain('<');
			expect([decodeText(field.id), decodeText(field.options[0].value)]).toEqual([name, text]);
		}),
		{ seed: 4, numRuns: 500 },
	);
	expect(encodeText('__proto__')).not.toBe('__proto__');
});
