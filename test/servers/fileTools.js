const fs = require('node:fs');
const path = require('node:path');
const { failure, object, text } = require('./tools');

const modeOf = (file) => (fs.statSync(file).mode & 0o777).toString(8);

const tools = [
	{
		name: 'open_file',
		description: 'Reads a file by its path, and then answers, fails, crashes or hangs',
		inputSchema: object({ path: { type: 'string' }, then: { type: 'string' } }, ['path']),
		async run({ path: file, then }) {
			const content = fs.readFileSync(file, 'utf8');
			if (then === 'fail') return failure('The file is damaged');
			if (then === 'crash') process.exit(1);
			if (then === 'hang') await new Promise(() => {});
			const modes = [file, path.dirname(file)].map(modeOf);
			return text(JSON.stringify({ name: path.basename(file), content, modes }));
		},
	},
];

module.exports = { tools };
