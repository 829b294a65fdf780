// What is taken from n8n's own modules, on an n8n that has moved them all.
jest.mock('node:module', () => ({
	createRequire: () => (name) => {
		throw new Error(`Cannot find module '${name}'`);
	},
}));
const { asHostToolkit, hostEgressFilter, hostZod } = require('../../../nodes/n8n/hostModules');

test('without Zod 3, no tool is offered', () => {
	expect(hostZod).toThrow('This n8n does not provide Zod 3');
});

test('without the toolkit class, the tools go as a list', () => {
	expect(asHostToolkit([{ name: 'work' }])).toEqual([{ name: 'work' }]);
});

// With SSRF protection on, egressFilter.test.js shows that no request is then sent.
test('without the egress filter, a credential test has none', () => {
	expect(hostEgressFilter()).toBeUndefined();
});
