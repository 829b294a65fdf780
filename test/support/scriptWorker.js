// Stands where the build puts a script's worker: jest does not compile what a thread loads.
const { createHash, randomUUID } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');

const source = fs.readFileSync(path.join(__dirname, '../../nodes/agent/scripts/worker.ts'), 'utf8');
const hash = createHash('sha256').update(source).digest('hex').slice(0, 16);
const compiled = path.join(__dirname, `../../node_modules/.cache/scriptWorker-${hash}.js`);

if (!fs.existsSync(compiled)) {
	const compilerOptions = { module: 'commonjs', target: 'es2022', esModuleInterop: true };
	const { outputText } = require('typescript').transpileModule(source, { compilerOptions });
	const partial = `${compiled}.${randomUUID()}`;
	fs.mkdirSync(path.dirname(compiled), { recursive: true });
	fs.writeFileSync(partial, outputText);
	fs.renameSync(partial, compiled);
}
require(compiled);
