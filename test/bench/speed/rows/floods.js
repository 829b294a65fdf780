// Inputs at and past the limits of size, in an n8n with a heap of 1 GB. n8n's own work counts too.
const assert = require('node:assert');
const fs = require('node:fs');
const path = require('node:path');
const { tempFolder } = require('../../../support/cleanup');
const { call, startModel } = require('../../../support/model');
const { startN8n } = require('../../../support/n8n');
const { text } = require('../../../support/scriptedServer');
const { startWorkTool } = require('../../../support/workTool');
const { agent, chain, mcpToolkit, node } = require('../../../support/workflows');
const { range } = require('../jobs');
const { ms } = require('../measure');

async function numbers(n8n) {
	const server = await startWorkTool(() => text(`[${'7,'.repeat(4_900_000)}7]`));
	const { error } = await n8n.run(chain(server.step()));
	assert.match(error.message, /1,000,000|million/);
}

async function forAgent(n8n) {
	const rows = range(200_000).map((id) => ({ id, note: `Row ${id} says ${'word '.repeat(21)}` }));
	const server = await startWorkTool(() => ({ ...text({ rows }), structuredContent: { rows } }));
	const model = await startModel([call('Kit_work')]);
	const tools = [mcpToolkit('Kit', server.credential({ bearerToken: 'made-up-Key-4711' }))];
	await n8n.run(chain(agent('Agent', { model, tools })));
	assert.match(model.results()[0], /200,?000/);
}

async function files(n8n, folder) {
	const fileSelector = path.join(folder, 'large.bin');
	fs.writeFileSync(fileSelector, Buffer.alloc(45e6, 1));
	const properties = { file: { type: 'string' } };
	const server = await startWorkTool(() => text(server.sent.pop().file.length), { properties });
	const read = node('Read', 'n8n-nodes-base.readWriteFile', { fileSelector });
	const step = server.step({ files: { values: [{ name: 'file' }] }, options: { concurrency: 16 } });
	const started = await n8n.start(chain(read, step), { items: range(16).map(() => ({})) });
	const execution = await started.finished(300_000);
	assert.deepEqual(execution.json('Call'), Array(16).fill({ text: '60000000' }));
}

async function floods() {
	const folder = tempFolder();
	const n8n = await startN8n({
		nodeFlags: ['--max-old-space-size=1024', '-r', require.resolve('../stalls')],
		env: { N8N_RESTRICT_FILE_ACCESS_TO: folder },
	});
	// The first agent loads n8n's libraries for models.
	await n8n.run(chain(agent('Agent', { model: await startModel([]), tools: [] })));
	const jobs = {
		'4.9 million numbers, which are refused': numbers,
		'57 MB for an agent': forAgent,
		'16 files of 45 MB at Concurrency 16': files,
	};
	const lines = [];
	for (const [title, job] of Object.entries(jobs)) {
		const from = n8n.log().length;
		await job(n8n, folder);
		const ticks = [
			...n8n
				.log()
				.slice(from)
				.matchAll(/tick (\d+) ms (\d+) MB/g),
		];
		const [stall, memory] = [1, 2].map((at) => Math.max(...ticks.map((tick) => tick[at])));
		lines.push(`- ${title}: n8n pauses for at most ${ms(stall)}, and peaks at ${memory} MB.`);
	}
	return lines.join('\n');
}

module.exports = { floods };
