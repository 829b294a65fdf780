const fc = require('fast-check');
const { decode, fileNameInUri } = require('../../../nodes/data/binary');
const { dataOf } = require('../../../nodes/data/resultData');
const { rowsIn } = require('../../../nodes/data/rows');

const rowsOf = (result, splitField) => rowsIn(dataOf(result).value, splitField);

const text = (...texts) => ({ content: texts.map((one) => ({ type: 'text', text: one })) });
const structured = (structuredContent) => ({ ...text('Done'), structuredContent });
const TWO = [{ id: 1 }, { id: 2 }];
const LIST = JSON.stringify(TWO);

test.each([
	['structured content, before text', structured({ a: 1 }), [{ a: 1 }]],
	['a list in text', text(LIST), TWO],
	['a fenced list', text(`\`\`\`json\n${LIST}\n\`\`\``), TWO],
	['a list encoded twice', text(JSON.stringify(LIST)), TWO],
	['one object a line', text('{"id":1}\r\n\r\n{"id":2}\n'), TWO],
	['one block a row', text('{"id":1}', '{"id":2}'), TWO],
	['blocks under a heading', text('Found 2 rows:', '{"id":1}', '{"id":2}'), TWO],
	['JSON beside a longer text', text('One\nTwo', '{"id":1}'), [{ text: 'One\nTwo\n{"id":1}' }]],
	['JSON beside a row that was cut', text('{"id":1}', '{"id"'), [{ text: '{"id":1}\n{"id"' }]],
	["Python's list", structured({ result: TWO }), TWO],
	["Python's JSON text", structured({ result: LIST }), TWO],
	["Python's plain text", structured({ result: 'Hi' }), [{ result: 'Hi' }]],
	['a list beside other fields', structured({ result: [], n: 0 }), [{ result: [], n: 0 }]],
	['empty structured content', { ...text(LIST), structuredContent: {} }, TWO],
	['a long id', text('[{"id":7310582946120573441}]'), [{ id: '7310582946120573441' }]],
	['entries that are no objects', text('[1,null,[2]]'), [1, null, [2]].map((value) => ({ value }))],
	['plain text', text('007', 'Bond'), [{ text: '007\nBond' }]],
	['an empty list', text('[]'), []],
	["Python's empty list", { content: [], structuredContent: { result: [] } }, []],
	['nothing', { content: [] }, [{}]],
	['no shape of the protocol', { answer: 42 }, [{ answer: 42 }]],
	['deep nesting', text('['.repeat(300) + ']'.repeat(300)), [{ text: expect.any(String) }]],
])('rows of %s', (_, result, rows) => {
	expect(rowsOf(result)).toEqual(rows);
});

describe('Split Field', () => {
	const result = structured({
		data: { statements: [{ rows: TWO }], count: 2 },
		'@odata.value': TWO,
		inText: `{"rows":${LIST}}`,
		none: null,
	});

	test.each([
		'data.statements[0].rows',
		' data.statements.0.rows ',
		'data.statements.rows',
		'@odata.value',
		'inText.rows',
	])('%s', (path) => {
		expect(rowsOf(result, path)).toEqual(TWO);
	});

	test("null is an empty list, and Python's wrapper may be named", () => {
		expect(rowsOf(result, 'none')).toEqual([]);
		expect(rowsOf(structured({ result: TWO }), 'result')).toEqual(TWO);
	});

	test.each([
		[
			result,
			'rows',
			/no field "rows".*: @odata.value, data.statements, inText.rows, data.statements.rows\./,
		],
		[result, 'data.count', /"data.count" in its result is not a list.*data.statements.rows/],
		[result, 'constructor', /no field "constructor"/],
		[text(LIST), 'rows', /is a list itself/],
		[text('No such table'), 'rows', /no list.*No such table/],
	])('one that is wrong says what is there: %#', (given, path, message) => {
		expect(() => rowsOf(given, path)).toThrow(message);
	});
});

describe('the data of a file', () => {
	const bytesOf = (data) => decode({ kind: 'image', data, isText: false })?.bytes;

	test('any spelling of base64 gives the bytes', () => {
		const spellings = (bytes) => {
			const plain = bytes.toString('base64');
			const wrapped = `${plain.replace(/.{76}/g, '$&\r\n')}\n`;
			return [plain, wrapped, bytes.toString('base64url'), `data:image/png;a=b;base64,${plain}`];
		};
		fc.assert(
			fc.property(fc.uint8Array({ minLength: 1, maxLength: 200, size: 'max' }), (given) => {
				const bytes = Buffer.from(given);
				for (const data of spellings(bytes)) expect(bytesOf(data)).toEqual(bytes);
			}),
			{ seed: 1 },
		);
	});

	test.each([
		'Image not available',
		'https://127.0.0.1/a.png',
		'<svg/>',
		"b'aGk='",
		'undefined',
		'aGk=aGk=',
		'data:image/png;base64,<html>',
		'',
	])('%j is no picture', (data) => {
		expect(bytesOf(data)).toBeUndefined();
	});
});

test.each([
	['file:///Q1%20M%C3%A4rz.xlsx', 'Q1 März.xlsx'],
	['docs://x/报告 (1).pdf?v=2#top', '报告 (1).pdf'],
	['file:///100%.txt', '100%.txt'],
	['file:///..%2F..%5C.profile', 'profile'],
	['file:///a%0A%E2%80%AEgnp.exe', 'a__gnp.exe'],
	[`file:///${'ä'.repeat(300)}.csv`, `${'ä'.repeat(98)}.csv`],
	['data:text/plain,a.txt', undefined],
])('the file name of %s', (uri, name) => {
	expect(fileNameInUri(uri)).toBe(name);
});
