// Node can `require` an ES module, and jest cannot. This gives jest such a package as CommonJS.
const ts = require('typescript');

const compilerOptions = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 };

module.exports = {
	process: (source) => ({ code: ts.transpileModule(source, { compilerOptions }).outputText }),
};
