const engine = require('../../support/engine');
const { describeLifetime } = require('../../support/suites/lifetime');
const { describeOperations } = require('../../support/suites/operations');

describeOperations(engine);
describeLifetime(engine);
