// Lets a benchmark `require` the source.
const fs = require('node:fs');
const ts = require('typescript');

require.extensions['.ts'] = (module, file) => {
	const compilerOptions = { module: 'commonjs', target: 'es2022' };
	const { outputText } = ts.transpileModule(fs.readFileSync(file, 'utf8'), { compilerOptions });
	module._compile(outputText, file);
};
