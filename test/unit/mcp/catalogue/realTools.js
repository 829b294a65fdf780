// A whole catalogue for tests: our own sample, or LiveMCPBench's 527 tools where LIVEMCPBENCH_DIR names them.
const fs = require('node:fs');
const path = require('node:path');
const { tempFolder } = require('../../../support/cleanup');
const { sampleTools } = require('./sampleTools');

const { LIVEMCPBENCH_DIR } = process.env;
const file = path.resolve(LIVEMCPBENCH_DIR || tempFolder(), 'tools.json');
if (!LIVEMCPBENCH_DIR) fs.writeFileSync(file, JSON.stringify(sampleTools));

/**
 * @param {string} title
 * @param {(tools: Array<{ server: string, name: string, inputSchema: object }>) => unknown} check
 */
function testWithRealTools(title, check) {
	test(`${title} (catalogue: ${LIVEMCPBENCH_DIR ? 'LiveMCPBench' : 'sample'})`, async () => {
		const tools = JSON.parse(fs.readFileSync(file, 'utf8'));
		expect(tools).toHaveLength(LIVEMCPBENCH_DIR ? 527 : 96);
		await check(tools);
	});
}

module.exports = { REAL_TOOLS_FILE: file, testWithRealTools };
