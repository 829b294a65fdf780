// Prints the milliseconds that n8n spends loading a package: load.js <installed package>
const path = require('node:path');

const folder = process.argv[2];
const { nodes, credentials } = require(path.join(folder, 'package.json')).n8n;
// n8n has this loaded already: the copy that the package finds, not this checkout's.
require(require.resolve('n8n-workflow', { paths: [folder] }));

const started = performance.now();
for (const file of [...credentials, ...nodes]) require(path.join(folder, file));
console.log(performance.now() - started);
