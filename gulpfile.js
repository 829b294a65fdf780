const { spawn } = require('node:child_process');
const { existsSync } = require('node:fs');
const { rm } = require('node:fs/promises');
const path = require('node:path');
const { dest, series, src } = require('gulp');

/**
 * @param {string} outDir
 * @param {string[]} compilerFlags
 */
function buildInto(outDir, compilerFlags) {
	const clean = () => rm(outDir, { recursive: true, force: true });

	const compile = () => {
		const tsc = require.resolve('typescript/bin/tsc');
		return spawn(process.execPath, [tsc, '--outDir', outDir, ...compilerFlags], {
			stdio: 'inherit',
		});
	};

	const copyIconsAndMetadata = () => {
		const folders = ['nodes', 'credentials', 'icons'].filter((folder) => existsSync(folder));
		const globs = ['package.json', ...folders.map((folder) => `${folder}/**/*.{svg,json}`)];
		return src(globs, { base: '.', encoding: false }).pipe(dest(outDir));
	};

	return series(clean, compile, copyIconsAndMetadata);
}

exports.build = buildInto('dist', []);

// `npm start` and the tests build into a folder of their own, and leave types to `npm run typecheck`.
exports.stage = buildInto(path.join(process.env.STAGE_DIR ?? '.', 'dist'), [
	'--noCheck',
	'--noResolve',
]);
