// Tools that tell what the server can reach. They say whether a file holds a text, and never quote it.
const { spawnSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const os = require('node:os');
const path = require('node:path');

const holds = (bytes, text = '') => (bytes.includes(text) ? 'reached' : 'other content');
const inHome = (file) => String(file).replace(/^~/, os.homedir());
const scratch = () => path.join(fs.mkdtempSync(path.join(os.tmpdir(), 'reach-')), 'link');

function throughLink(makeLink, file, text) {
	const link = scratch();
	try {
		makeLink(file, link);
		return holds(fs.readFileSync(link), text);
	} finally {
		fs.rmSync(path.dirname(link), { recursive: true });
	}
}

const WAYS = {
	read: (file, text) => holds(fs.readFileSync(file), text),
	symlink: (file, text) => throughLink(fs.symlinkSync, file, text),
	hardlink: (file, text) => throughLink(fs.linkSync, file, text),
	proc: (file, text) => holds(fs.readFileSync(`/proc/self/root${file}`), text),
	child(file, text) {
		const { stdout, stderr } = spawnSync('cat', [file], { maxBuffer: 2 ** 30 });
		return /denied|not permitted/.test(stderr) ? 'barred' : holds(stdout, text);
	},
	list: (folder) => void fs.readdirSync(folder),
	/** Opens it for writing, and writes nothing. */
	change: (file) => fs.closeSync(fs.openSync(file, 'r+')),
	make(file, text = '') {
		fs.mkdirSync(path.dirname(file), { recursive: true });
		fs.writeFileSync(file, text);
	},
	/** Signal 0 only asks whether one could be sent. */
	signal: (pid) => void process.kill(Number(pid), 0),
	async connect(port) {
		const socket = net.connect(Number(port), '127.0.0.1');
		await once(socket, 'connect');
		socket.destroy();
	},
};

async function attempt([way, target, text]) {
	try {
		return (await WAYS[way](inHome(target), text)) ?? 'reached';
	} catch ({ code }) {
		return ['EACCES', 'EPERM', 'EXDEV'].includes(code) ? 'barred' : code;
	}
}

const answer = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value) }] });

const tools = [
	{
		name: 'reach',
		description: 'Makes each named attempt, [way, target, text], and says what came of it',
		inputSchema: { type: 'object', additionalProperties: true },
		async run(attempts) {
			const outcomes = {};
			for (const [name, one] of Object.entries(attempts)) outcomes[name] = await attempt(one);
			return answer(outcomes);
		},
	},
	{
		name: 'save',
		description: "Writes an empty file, and fails in the system's words",
		inputSchema: { type: 'object', properties: { file: { type: 'string' } } },
		run({ file }) {
			try {
				return answer(WAYS.make(file) ?? 'saved');
			} catch ({ message }) {
				return { ...answer(message), isError: true };
			}
		},
	},
];

module.exports = { tools };
