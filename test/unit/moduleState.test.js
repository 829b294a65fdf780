// What lasts belongs to `processState()` or to `ExecutionState`. This counts what is kept elsewhere.
const { readFileSync, readdirSync } = require('node:fs');
const { join } = require('node:path');
const ts = require('typescript');

const ROOT = join(__dirname, '../..');
const MOST = 10;
const CONSTANT_CLASS = /^(RegExp|TextDecoder|TextEncoder|Unavailable|Intl\.\w+)$/;

/** An empty list or object is there to be filled. A Map or Set that begins with entries is a table. */
function isContainer(node) {
	if (ts.isArrayLiteralExpression(node)) return node.elements.length === 0;
	if (ts.isObjectLiteralExpression(node)) return node.properties.length === 0;
	if (ts.isBinaryExpression(node)) return isContainer(node.right);
	if (ts.isParenthesizedExpression(node)) return isContainer(node.expression);
	if (!ts.isNewExpression(node)) return false;
	const name = node.expression.getText();
	return /^(Map|Set)$/.test(name) ? !node.arguments?.length : !CONSTANT_CLASS.test(name);
}

/** The variables and containers of the module and its classes, and the tables that go by identity. */
function stateIn(text) {
	const found = [];
	const visit = (node) => {
		const statement = ts.isVariableDeclaration(node) && node.parent.parent;
		const isOfModule =
			statement && ts.isVariableStatement(statement) && ts.isSourceFile(statement.parent);
		const isStatic =
			ts.isPropertyDeclaration(node) && ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Static;
		const isVariable = isOfModule && !(node.parent.flags & ts.NodeFlags.Const);
		if (
			isVariable ||
			((isOfModule || isStatic) && node.initializer && isContainer(node.initializer))
		)
			found.push(node.name.getText());
		else if (ts.isNewExpression(node) && /^Weak(Map|Set)$/.test(node.expression.getText()))
			found.push(node.expression.getText());
		else ts.forEachChild(node, visit);
	};
	visit(ts.createSourceFile('file.ts', text, ts.ScriptTarget.Latest, true));
	return found;
}

test('each way to keep state is counted, and no constant is', () => {
	const text = `let a; const b = new Map(); const c = []; const d = (globalThis.d ??= new Cache(9));
		class E { static e = new Set(); f = new WeakMap(); g = new Map(); }
		const H = new Set(['h']); const I = new RegExp('i'); function j() { let k = []; }`;

	expect(stateIn(text)).toEqual(['a', 'b', 'c', 'd', 'e', 'WeakMap']);
});

test(`the source has at most ${MOST} module-level variables and side tables`, () => {
	const found = ['nodes', 'credentials', 'cli']
		.flatMap((folder) =>
			readdirSync(join(ROOT, folder), { recursive: true }).map((file) => join(folder, file)),
		)
		.filter((file) => file.endsWith('.ts'))
		.flatMap((file) =>
			stateIn(readFileSync(join(ROOT, file), 'utf8')).map((name) => `${file}: ${name}`),
		);

	expect(found.length > MOST ? found : []).toEqual([]);
});
