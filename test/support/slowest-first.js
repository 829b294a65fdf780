// Jest's order of files. A long file that starts last keeps one worker busy while the others have nothing to do.
const fs = require('node:fs');
const { default: Sequencer } = require('@jest/test-sequencer');

/** Jest goes by the times of the last run, which a fresh clone lacks, so these stand in for them. */
const SIGNS_OF_LENGTH = [
	// Not yet the file with another version of n8n, which may still be being installed.
	/openEditor|startVisitor|publishTrigger|release\.js|backends\/|startN8n\((?!\{ version)|conformance/,
	/\/suites\//,
	/sharedN8n|\/e2e\//,
	/\/engine/,
];

function rankOf({ path }) {
	const text = path + fs.readFileSync(path, 'utf8');
	const rank = SIGNS_OF_LENGTH.findIndex((sign) => sign.test(text));
	return rank === -1 ? SIGNS_OF_LENGTH.length : rank;
}

module.exports = class SlowestFirst extends Sequencer {
	sort(tests) {
		return super.sort(tests).sort((a, b) => rankOf(a) - rankOf(b));
	}
};
