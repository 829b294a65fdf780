const project = (name, extra = {}) => ({
	displayName: name,
	testEnvironment: 'node',
	testMatch: [`<rootDir>/test/${name}/**/*.test.js`],
	modulePathIgnorePatterns: ['<rootDir>/dist/'],
	transform: { '\\.ts$': ['ts-jest', { diagnostics: false }] },
	...extra,
});

module.exports = {
	testTimeout: 60_000,
	projects: [project('unit'), project('engine'), project('e2e')],
};
