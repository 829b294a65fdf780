// The package as `npm run build` makes it, loaded in a process of its own as n8n loads it.
const fs = require('node:fs');
const path = require('node:path');
const { n8n } = require('../../../package.json');
const { buildInto } = require('../../../scripts/lib/package');
const { ROOT, run } = require('../../../scripts/lib/run');
const { tempFolder } = require('../../support/cleanup');

const folder = tempFolder();
const declared = [...n8n.nodes, ...n8n.credentials].map((file) => path.join(folder, file));

async function filesLoadedBy(files) {
	const script = `process.argv.slice(1).forEach((file) => require(file));
		console.log(JSON.stringify(Object.keys(require.cache)));`;
	const env = { NODE_PATH: path.join(ROOT, 'node_modules') };
	return JSON.parse(await run(process.execPath, ['-e', script, ...files], { env }));
}

const lib = path.join(folder, 'dist/lib');
const libraryFiles = () => fs.readdirSync(lib).map((file) => path.join(lib, file));

const isHeavy = (file) => /node_modules\/(@modelcontextprotocol|undici|re2js)\//.test(file);

beforeAll(() => buildInto(folder));

test("n8n's start loads neither the SDK, the HTTP client nor the code that runs a node", async () => {
	const loaded = await filesLoadedBy(declared);

	expect(loaded.filter(isHeavy)).toEqual([]);
	const shared = loaded.filter((file) => file.startsWith(folder) && !declared.includes(file));
	expect(shared.map((file) => path.basename(file)).sort()).toEqual([
		'rolldown-runtime.js',
		'start.js',
	]);
	const entryPoints =
		/function (executeStep|executeCall|supplyTool|supplyToolkit|runCall|testConnection)\(/g;
	const foundIn = (files) =>
		files.flatMap((file) => fs.readFileSync(file, 'utf8').match(entryPoints) ?? []);
	expect(foundIn(shared)).toEqual([]);
	expect(foundIn(libraryFiles())).toHaveLength(6);
});

test('the context outside any execution is taken at the start, before one runs', () => {
	expect(fs.readFileSync(path.join(lib, 'start.js'), 'utf8')).toContain(
		'AsyncLocalStorage.snapshot()',
	);
});

test('every file that loads on first use can be loaded, and none loads the interpreter', async () => {
	const isStarted = (file) => /(scriptWorker|launcher)\.js$/.test(file);

	const loaded = await filesLoadedBy(libraryFiles().filter((file) => !isStarted(file)));

	expect(loaded.filter(isHeavy)).not.toEqual([]);
	expect(loaded.filter((file) => file.includes('quickjs-emscripten'))).toEqual([]);
});

test('only the declared files have a name that n8n takes for a node or a credential', () => {
	const files = fs.readdirSync(folder, { recursive: true }).map((file) => path.join(folder, file));

	expect(files.filter((file) => /\.(node|credentials)\.js$/.test(file)).sort()).toEqual(
		declared.toSorted(),
	);
});
