const fc = require('fast-check');
const { Fault } = require('../../../nodes/util/fault');

const SEEDED = { seed: 20_241_105, numRuns: 500 };

const FRAGMENTS = [
	...'"\'“”‘’`{}[]()\\/,;:=#$@ \n\r\t\0\u00A0\uFEFF',
	...['A=', 'KEY', 'x', '1', '-H ', '--env ', 'export ', 'X-Key: ', '```', '//', '/*', '***'],
	...['"args":', '"env":', '"command":', '"url":', '"mcpServers":', '"npx"', '"http://h"'],
	...['${A}', 'null', 'true', '__proto__', 'https://', '\uD800'],
];

/** Text that is rich in the marks the parsers look for, and plain noise. */
const anyText = fc.oneof(
	{
		weight: 4,
		arbitrary: fc
			.array(fc.constantFrom(...FRAGMENTS), { maxLength: 16 })
			.map((parts) => parts.join('')),
	},
	{ weight: 1, arbitrary: fc.string({ unit: 'binary' }) },
);

/** Text that any field can hold: it has marks of every kind, but no invisible ones. */
const visibleText = fc.string({ unit: fc.constantFrom(...'abXY01 "\'“\\/,;:=#${}[]()-&|é日') });

/**
 * The message of the settings fault that `read` must throw.
 * @param {() => unknown} read
 * @returns {string}
 */
function refusal(read) {
	let result;
	try {
		result = read();
	} catch (error) {
		expect(error).toBeInstanceOf(Fault);
		expect(error.code).toBe('invalid-settings');
		return error.message;
	}
	throw new Error(`Expected a refusal, got ${JSON.stringify(result)}`);
}

/**
 * Checks that every input gives a settings fault, or a result that passes `check`.
 * @template Input, Result
 * @param {import('fast-check').Arbitrary<Input>} inputs
 * @param {(input: Input) => Result} read
 * @param {(result: Result) => void} check
 */
function expectSettingsOrFault(inputs, read, check) {
	const property = fc.property(inputs, (input) => {
		let result;
		try {
			result = read(input);
		} catch (error) {
			if (error instanceof Fault && error.code === 'invalid-settings') return;
			throw error;
		}
		check(result);
	});
	fc.assert(property, { ...SEEDED, numRuns: 3000 });
}

/** @type {Array<[string, (text: string) => string]>} */
const SAVED_FORMS = [
	['a byte-order mark', (text) => `\uFEFF${text}`],
	['CRLF', (text) => text.replaceAll('\n', '\r\n')],
	['CR', (text) => text.replaceAll('\n', '\r')],
	['blank lines', (text) => `\n\n${text.replaceAll('\n', '\n\n')}\n\n`],
	['trailing spaces', (text) => text.replace(/$/gm, ' \t')],
	['an indent of no-break spaces', (text) => text.replace(/^/gm, '\u00A0\u00A0')],
	['zero-width spaces', (text) => text.replace(/^/gm, '\u200B')],
	['a heading above', (text) => `# My settings\n\n${text}`],
	['a Markdown fence', (text) => `\`\`\`text\n${text}\n\`\`\`\n`],
	['curly quotes', (text) => text.replace(/"([^"]*)"/g, '“$1”')],
];

/** Those of the variables that the text names, as any other would go to its only server. */
function namedIn(text, variables) {
	const plain = (name) => name.toUpperCase().replace(/[ -]/g, '_');
	const isNamed = ([name]) => plain(text).includes(plain(name));
	return Object.fromEntries(Object.entries(variables).filter(isNamed));
}

module.exports = {
	namedIn,
	SAVED_FORMS,
	SEEDED,
	anyText,
	expectSettingsOrFault,
	refusal,
	visibleText,
};
