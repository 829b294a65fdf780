// The shared n8n keeps files on disk. S3 and Azure need a licence.
const { START_TIMEOUT, startN8n } = require('../../support/n8n');
const { filesSuite } = require('../../support/suites/files');

describe.each([
	['database', 'database'],
	['default', undefined],
])('files in the storage mode "%s"', (mode, store) => {
	let n8n;
	beforeAll(async () => {
		n8n = await startN8n({ env: { N8N_DEFAULT_BINARY_DATA_MODE: mode } });
	}, START_TIMEOUT);
	afterAll(() => n8n?.stop());

	filesSuite(() => n8n, store);
});
