// Preload (node -r) for a server that cannot run twice. LOCK_FILE holds the id of the one that runs.
// A second one exits, or with LOCK_STYLE=takeover kills the first.
const fs = require('node:fs');
const { isAlive } = require('../support/processes');

const { LOCK_FILE, LOCK_STYLE } = process.env;
const holder = fs.existsSync(LOCK_FILE) && Number(fs.readFileSync(LOCK_FILE, 'utf8'));

if (holder && isAlive(holder)) {
	fs.appendFileSync(`${LOCK_FILE}.clashes`, 'x');
	if (LOCK_STYLE !== 'takeover') {
		console.error('The lock is taken');
		process.exit(1);
	}
	process.kill(holder, 'SIGKILL');
}
fs.writeFileSync(LOCK_FILE, String(process.pid));
// It keeps the lock for a moment after its input has ended, as one that saves its work does.
process.stdin.on('end', () => setTimeout(() => {}, 400));
