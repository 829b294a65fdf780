const fs = require('node:fs');
const path = require('node:path');

const folder =
	process.env.LIVEMCPBENCH_DIR ?? path.resolve(__dirname, '../../../../shared/livemcpbench');
const file = path.join(folder, 'tools.json');

/**
 * A test over LiveMCPBench's 527 tools, which are kept outside the project.
 * @param {string} title
 * @param {(tools: Array<{ server: string, name: string, inputSchema: object }>) => unknown} check
 */
function testWithRealTools(title, check) {
	if (!fs.existsSync(file)) {
		const reason = `${file} is missing; set LIVEMCPBENCH_DIR`;
		process.stderr.write(`Skipped "${title}": ${reason}\n`);
		test.skip(`${title} (${reason})`, () => {});
		return;
	}
	test(title, async () => {
		const tools = JSON.parse(fs.readFileSync(file, 'utf8'));
		expect(tools).toHaveLength(527);
		await check(tools);
	});
}

module.exports = { REAL_TOOLS_FILE: file, testWithRealTools };
