const engine = require('../../../support/engine');
const { describeCredentialsByItem } = require('../../../support/suites/credentialsByItem');

describeCredentialsByItem(engine);
