const project = (name, extra = {}) => ({
	displayName: name,
	testEnvironment: 'node',
	testMatch: [`<rootDir>/test/${name}/**/*.test.js`],
	modulePathIgnorePatterns: ['<rootDir>/dist/'],
	transform: { '\\.ts$': ['ts-jest', { diagnostics: false }] },
	setupFilesAfterEnv: ['<rootDir>/test/support/after-each-file.js'],
	...extra,
});

module.exports = {
	testTimeout: 60_000,
	// The end-to-end files share one n8n, and jest has no such setting for a single project.
	maxWorkers: 1,
	projects: [
		project('unit'),
		project('engine'),
		project('e2e', {
			globalSetup: '<rootDir>/test/support/start-shared-n8n.js',
			globalTeardown: '<rootDir>/test/support/stop-shared-n8n.js',
		}),
	],
};
