const { rm } = require('node:fs/promises');
const path = require('node:path');
const { dest, series, src } = require('gulp');
const { bin, n8n } = require('./package.json');

// `npm start` and the tests build into a folder of their own.
const OUT_DIR = path.join(process.env.STAGE_DIR ?? '.', 'dist');

/**
 * @param {string[]} files as package.json names them
 * @param {import('rolldown').OutputOptions['codeSplitting']} codeSplitting
 */
async function bundle(files, codeSplitting) {
	const { build } = await import('rolldown');
	const names = files.map((file) => file.replace(/^dist\/|\.js$/g, ''));
	await build({
		input: Object.fromEntries(names.map((name) => [name, `${name}.ts`])),
		platform: 'node',
		external: (specifier) => !specifier.startsWith('.') && !path.isAbsolute(specifier),
		// Lets a file import one name through the core's index, and load none of the rest.
		treeshake: { moduleSideEffects: false },
		output: {
			dir: OUT_DIR,
			format: 'cjs',
			strict: true,
			codeSplitting,
			chunkFileNames: 'lib/[name].js',
			// Only `require` finds n8n's own packages, through NODE_PATH.
			dynamicImportInCjs: false,
		},
	});
}

const clean = () => rm(OUT_DIR, { recursive: true, force: true });

/** All that n8n's start needs goes into one file. What a node imports with `await` loads on first use. */
const bundleNodes = () =>
	bundle([...n8n.nodes, ...n8n.credentials], { groups: [{ name: 'start', tags: ['$initial'] }] });

const bundleCommand = () => bundle(Object.values(bin), false);

/** A script's thread and a server's launcher each start from a file beside the code that starts them. */
async function bundleOwnFiles() {
	const { build } = await import('rolldown');
	const inputs = {
		scriptWorker: 'nodes/agent/scripts/worker.ts',
		launcher: 'nodes/mcp/transport/stdio/launcher.ts',
	};
	for (const [name, input] of Object.entries(inputs)) {
		await build({
			input,
			platform: 'node',
			external: /quickjs/,
			output: { file: path.join(OUT_DIR, `lib/${name}.js`), format: 'cjs', strict: true },
		});
	}
}

function copyIconsAndMetadata() {
	const globs = ['icons/*.svg', 'nodes/**/*.json'];
	return src(globs, { base: '.', encoding: false }).pipe(dest(OUT_DIR));
}

exports.build = series(clean, bundleNodes, bundleCommand, bundleOwnFiles, copyIconsAndMetadata);
