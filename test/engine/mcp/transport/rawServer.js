// A stdio server that answers with the text in a file. Like some careless ones, it answers notices too.
const readline = require('node:readline');

const answers = {
	initialize: `{"jsonrpc":"2.0","id":"ID","result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}}}}`,
	...require(process.argv[2]),
};
const UNKNOWN = '{"jsonrpc":"2.0","id":"ID","error":{"code":-32601,"message":"Method not found"}}';

readline.createInterface(process.stdin).on('line', (line) => {
	const { id = null, method } = JSON.parse(line);
	const answer = (answers[method] ?? UNKNOWN).replace('"ID"', JSON.stringify(id));
	console.log(answer.replace('"SENT"', () => JSON.stringify(line)));
});
