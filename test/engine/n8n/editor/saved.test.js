const fs = require('node:fs');
const path = require('node:path');
const { SAVED_RESULTS, resultsOf, savedCredential, savedWorkflow } = require('../../../saved');
const { tempFolder } = require('../../../support/cleanup');
const { CONNECTION_TYPES } = require('../../../support/credentials');
const { run } = require('../../../support/engine');
const { startServer } = require('../../../support/servers');

let places;

beforeAll(async () => {
	const log = path.join(tempFolder(), 'events.jsonl');
	fs.writeFileSync(log, '');
	places = {
		node: process.execPath,
		server: require.resolve('../../../servers/main'),
		log,
		http: (await startServer({ transport: 'http' })).url,
		sse: (await startServer({ transport: 'sse' })).url,
	};
});

test.each(Object.keys(CONNECTION_TYPES))(
	'the saved workflow runs with a saved %s',
	async (type) => {
		const execution = await run(savedWorkflow(savedCredential(type, places)));

		expect(resultsOf(execution)).toEqual(SAVED_RESULTS);
	},
);
