// A third of n8n's first start goes into migrating an empty database, so the tests copy a migrated one.
const { randomUUID } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { CACHE, COMPILE_CACHE, N8N_VERSION, ensureN8n } = require('./cache');
const { makeOnce } = require('./lock');
const { run, step } = require('./run');

const DATABASE = 'database.sqlite';
const FOLDER = path.join(CACHE, `n8n-${N8N_VERSION}-database`);
// It is written last, so it also marks the database as whole.
const KEY_FILE = path.join(FOLDER, 'key');

async function migrate() {
	const { node, bin, PATH } = await ensureN8n();
	const key = randomUUID();
	fs.rmSync(FOLDER, { recursive: true, force: true });
	fs.mkdirSync(FOLDER);
	// Every command migrates before it does its own work.
	await step("Making n8n's empty database (once)", () =>
		run(node, [bin, 'list:workflow'], {
			cwd: FOLDER,
			env: {
				PATH,
				NODE_COMPILE_CACHE: COMPILE_CACHE,
				N8N_USER_FOLDER: FOLDER,
				N8N_ENCRYPTION_KEY: key,
				N8N_DIAGNOSTICS_ENABLED: 'false',
				N8N_LICENSE_AUTO_RENEW_ENABLED: 'false',
			},
		}),
	);
	fs.writeFileSync(KEY_FILE, key);
}

const ensureEmptyDatabase = () => makeOnce(FOLDER, () => fs.existsSync(KEY_FILE), migrate);

/**
 * @param {string} userFolder
 * @returns {Promise<NodeJS.ProcessEnv>} what n8n needs to open the database
 */
async function copyEmptyDatabase(userFolder) {
	await ensureEmptyDatabase();
	const [from, to] = [FOLDER, userFolder].map((folder) => path.join(folder, '.n8n'));
	// A folder in which n8n has run keeps its data.
	if (!fs.existsSync(path.join(to, DATABASE))) {
		const files = fs.readdirSync(from).filter((name) => name.startsWith(DATABASE));
		for (const file of files) fs.copyFileSync(path.join(from, file), path.join(to, file));
	}
	return { N8N_ENCRYPTION_KEY: fs.readFileSync(KEY_FILE, 'utf8') };
}

module.exports = { copyEmptyDatabase, ensureEmptyDatabase };
