const { n8n } = require('../../../package.json');

function* fieldsIn(fields = []) {
	for (const field of fields) {
		yield field;
		yield* fieldsIn(field.options ?? field.values);
	}
}

// n8n 1.x takes the keys of each rule, and can run no workflow with a node where one is undefined.
test.each([...n8n.nodes, ...n8n.credentials])('%s has no undefined display rule', (file) => {
	const [Type] = Object.values(require(file.replace(/^dist/, '../../..').replace(/\.js$/, '')));
	const type = new Type();
	const fields = [...fieldsIn((type.description ?? type).properties)];

	const broken = fields.filter(({ displayOptions = {} }) =>
		Object.values(displayOptions).includes(undefined),
	);

	expect(fields.length).toBeGreaterThan(0);
	expect(broken.map(({ name }) => name)).toEqual([]);
});
