const { sharedN8n } = require('../../support/n8n');
const { describeLifetime } = require('../../support/suites/lifetime');
const { describeOperations } = require('../../support/suites/operations');

const n8n = sharedN8n();

describeOperations(n8n);
describeLifetime(n8n);
