const { execFileSync } = require('node:child_process');
const { findOnPath } = require('./run');

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/**
 * The path of Chromium. Where there is none and we are root on Debian, it is installed.
 * That takes a minute, so call this at the top of a test file, outside any time-out.
 * @returns {string}
 */
function ensureChromium() {
	const found = process.env.CHROMIUM_PATH || NAMES.flatMap(findOnPath)[0];
	if (found) return found;

	if (process.getuid?.() !== 0 || findOnPath('apt-get').length === 0) {
		throw new Error(
			'The browser tests need Chromium. Install it (on Debian: sudo apt-get install chromium), or set CHROMIUM_PATH to a Chromium or Chrome executable.',
		);
	}
	process.stderr.write("Installing Debian's Chromium for the browser tests (about a minute)\n");
	aptGet('update');
	aptGet('install', '-y', '--no-install-recommends', 'chromium', 'fonts-liberation');
	return findOnPath('chromium')[0];
}

/** @param {string[]} args */
function aptGet(...args) {
	// Test files that run side by side take turns, as apt-get fails when another one is running.
	execFileSync('flock', [__filename, 'apt-get', '-qq', ...args], {
		env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
		stdio: ['ignore', 'ignore', 'inherit'],
	});
}

module.exports = { ensureChromium };
