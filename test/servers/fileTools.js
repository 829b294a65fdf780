const fs = require('node:fs');
const path = require('node:path');
const { failure, object, text } = require('./tools');

const modeOf = (file) => (fs.statSync(file).mode & 0o777).toString(8);

const tools = [
	{
		name: 'open_file',
		description: 'Reads a file by its path, and then does as it is told',
		inputSchema: object({ path: { type: 'string' }, then: { type: 'string' } }, ['path']),
		async run({ path: file, then }) {
			const content = fs.readFileSync(file, 'utf8');
			if (then === 'fail') return failure('The file is damaged');
			if (then === 'crash') process.exit(1);
			if (then === 'edit') fs.writeFileSync(file, content.replace('G', 'g'));
			if (then === 'replace') fs.writeFileSync(`${file}.new`, 'new');
			if (then === 'link') fs.symlinkSync(__filename, `${file}.new`);
			if (then === 'replace' || then === 'link') fs.renameSync(`${file}.new`, file);
			if (then === 'convert') {
				fs.writeFileSync(`${file}.html`, `<p>${content}`);
				return text(`${file}.html`);
			}
			if (then === 'hang') await new Promise(() => {});
			const modes = [file, path.dirname(file)].map(modeOf);
			return text(JSON.stringify({ name: path.basename(file), content, modes }));
		},
	},
	{
		name: 'say',
		description: 'Answers with the given words, such as a path',
		inputSchema: object({ words: { type: 'string' } }),
		run: ({ words }) => text(words),
	},
];

module.exports = { tools };
