// An ESLint rule. Those on npm pass over imports of types, which tie two files together no less.
const { existsSync, readFileSync } = require('node:fs');
const { dirname, relative, resolve } = require('node:path');
const { preProcessFile } = require('typescript');

/** @type {Map<string, ReturnType<typeof importsIn>>} */
const saved = new Map();

/**
 * The source files that a text imports, with `import()` and `export from` too.
 * @param {string} file
 * @param {string} text
 */
function importsIn(file, text) {
	return preProcessFile(text).importedFiles.flatMap(({ fileName, pos }) => {
		const base = resolve(dirname(file), fileName);
		const target = fileName.startsWith('.') && [`${base}.ts`, `${base}/index.ts`].find(existsSync);
		return target ? [{ target, pos }] : [];
	});
}

/**
 * The shortest chain of imports from one file to another.
 * @param {string} from
 * @param {string} to
 */
function chainOfImports(from, to) {
	const chains = new Map([[from, [from]]]);
	for (const [file, chain] of chains) {
		if (file === to) return chain;
		const imports = saved.get(file) ?? importsIn(file, readFileSync(file, 'utf8'));
		saved.set(file, imports);
		for (const { target } of imports)
			if (!chains.has(target)) chains.set(target, [...chain, target]);
	}
	return undefined;
}

/** @type {import('eslint').Rule.RuleModule} */
module.exports = {
	create: ({ filename, sourceCode, cwd, report }) => ({
		Program() {
			for (const { target, pos } of importsIn(filename, sourceCode.text)) {
				const chain = chainOfImports(target, filename)?.map((file) => relative(cwd, file));
				const loc = sourceCode.getLocFromIndex(pos);
				if (chain) report({ loc, message: `Import cycle: ${chain.join(' > ')}` });
			}
		},
	}),
};
