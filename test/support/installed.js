// What holds for the package in a user folder, however it was installed there.
const fs = require('node:fs');
const path = require('node:path');
const { PACKAGE } = require('./workflows');

const MAX_PACKAGES = 30;
const NEIGHBOUR = 'n8n-nodes-neighbour';

function installedPackages(userFolder) {
	const manifest = /(^|\/)node_modules\/(@[^/]+\/)?[^/]+\/package\.json$/;
	const files = fs.readdirSync(path.join(userFolder, '.n8n/nodes'), { recursive: true });
	return files.filter((file) => manifest.test(file) && !file.includes(NEIGHBOUR));
}

function testInstalled(userFolder) {
	const installed = path.join(userFolder, '.n8n/nodes/node_modules', PACKAGE);

	test(`it brings at most ${MAX_PACKAGES} packages`, () => {
		const packages = installedPackages(userFolder);

		expect(packages).toContainEqual(expect.stringContaining('@modelcontextprotocol/client/'));
		expect(packages.length).toBeLessThanOrEqual(MAX_PACKAGES);
	});

	test('it holds every node and credential that it declares, and no source', () => {
		const { n8n } = JSON.parse(fs.readFileSync(path.join(installed, 'package.json'), 'utf8'));
		const metadata = n8n.nodes.map((file) => file.replace(/\.js$/, '.json'));

		const files = fs.readdirSync(installed, { recursive: true });

		expect(files).toEqual(expect.arrayContaining([...n8n.nodes, ...metadata, ...n8n.credentials]));
		expect(files.filter((file) => /^(nodes|credentials|test)\//.test(file))).toEqual([]);
	});
}

module.exports = { NEIGHBOUR, testInstalled };
