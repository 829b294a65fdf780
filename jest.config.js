const { availableParallelism } = require('node:os');

const project = (name, extra = {}) => ({
	displayName: name,
	testEnvironment: '<rootDir>/test/support/environment.js',
	testMatch: [`<rootDir>/test/${name}/**/*.test.js`],
	modulePathIgnorePatterns: ['<rootDir>/dist/'],
	moduleNameMapper: { '^\\./scriptWorker\\.js$': '<rootDir>/test/support/scriptWorker.js' },
	transform: {
		'\\.ts$': ['ts-jest', { diagnostics: false }],
		'\\.mjs$': '<rootDir>/test/support/esmTransform.js',
	},
	transformIgnorePatterns: ['/node_modules/(?!@toon-format/)'],
	setupFiles: ['<rootDir>/test/support/quick-starts.js'],
	setupFilesAfterEnv: ['<rootDir>/test/support/after-each-file.js'],
	...extra,
});

module.exports = {
	testTimeout: 60_000,
	// One more than there are cores, as tests often wait. The one shared n8n cannot serve more than four.
	maxWorkers: Math.min(availableParallelism() + 1, 4),
	testSequencer: '<rootDir>/test/support/slowest-first.js',
	projects: [
		project('unit'),
		project('engine'),
		project('e2e', {
			globalSetup: '<rootDir>/test/support/start-shared-n8n.js',
			globalTeardown: '<rootDir>/test/support/stop-shared-n8n.js',
		}),
	],
};
