const fs = require('node:fs');
const path = require('node:path');
const { n8n, name, version } = require('../../package.json');
const { ROOT, run } = require('../../scripts/lib/run');
const { tempFolder } = require('../support/cleanup');
const { START_TIMEOUT } = require('../support/n8n');

jest.setTimeout(START_TIMEOUT);

const release = (...args) => run(process.execPath, ['scripts/release.js', ...args], { cwd: ROOT });

async function tarballAfter(spoil) {
	const folder = tempFolder();
	await run('tar', ['-xzf', process.env.E2E_TARBALL], { cwd: folder });
	spoil(
		path.join(
			folder,
			'package',
			n8n.nodes.find((file) => file.includes('McpToolkit.node')),
		),
	);
	await run('tar', ['-czf', 'spoilt.tgz', 'package'], { cwd: folder });
	return path.join(folder, 'spoilt.tgz');
}

test('the release command tries its tarball, and stops before publishing', async () => {
	expect(await release()).toMatch(`${name}-${version}.tgz works.\nNothing was published.`);
});

test('it fails where the tarball lacks a node', async () => {
	await expect(release(await tarballAfter(fs.rmSync))).rejects.toThrow(
		'lacks dist/nodes/McpToolkit/McpToolkit.node.js',
	);
});

test("it fails where the agent's calls fail", async () => {
	const failing = '\nexports.McpToolkit.prototype.execute = async () => [[{ json: {} }]];';
	const tarball = await tarballAfter((file) => fs.appendFileSync(file, failing));

	await expect(release(tarball)).rejects.toThrow('cannot run the main job');
});
