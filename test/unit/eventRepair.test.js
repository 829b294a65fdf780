const fc = require('fast-check');
const { createEventRepair } = require('../../nodes/mcp/transport/http/eventRepair.ts');

test('only odd replies change, wherever the stream is cut into chunks', () => {
	const around = (reply, end) =>
		[
			': "error": a comment',
			'id: 7',
			'data: {"jsonrpc":"2.0","method":"a","params":{"error":1}}',
			'',
			reply,
			'',
			'',
		].join(end);
	const odd =
		'data:{"jsonrpc": "2.0", "id": 1, "result": {"t": "São\u2028😀", "_meta": null}, "error": null}';
	const repaired = 'data: {"jsonrpc":"2.0","id":1,"result":{"t":"São\u2028😀"}}';

	fc.assert(
		fc.property(
			fc.constantFrom('\n', '\r\n', '\r'),
			fc.integer({ min: 1, max: 250 }),
			(end, size) => {
				const stream = Buffer.from(around(odd, end));
				const repair = createEventRepair();
				const chunks = [];
				for (let at = 0; at < stream.length; at += size)
					chunks.push(repair(stream.subarray(at, at + size)));
				expect(Buffer.concat(chunks).toString()).toBe(around(repaired, end));
			},
		),
		{ seed: 1 },
	);
});
