// The shared n8n keeps files on disk, and test/hosts/queue.test.js in the database. S3 and Azure need a licence.
const { START_TIMEOUT, startN8n } = require('../../support/n8n');
const { filesSuite } = require('../../support/suites/files');

let n8n;
beforeAll(async () => {
	n8n = await startN8n({ env: { N8N_DEFAULT_BINARY_DATA_MODE: 'default' } });
}, START_TIMEOUT);

describe('files in memory', () => filesSuite(() => n8n, undefined));
