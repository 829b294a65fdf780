// Jest's environment, which also tells an `afterEach` hook whether its test has failed.
const { TestEnvironment } = require('jest-environment-node');

module.exports = class extends TestEnvironment {
	handleTestEvent({ name, test }) {
		if (name === 'test_start') this.global.hasTestFailed = () => test.errors.length > 0;
	}
};
