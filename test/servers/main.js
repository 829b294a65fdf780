// The fixture server as a program. test/support/servers.js starts it and explains its flags.
const { parseArgs } = require('node:util');
const { createFixture } = require('./fixture');
const { followingFixture } = require('./following');
const { openJournal } = require('./journal');

const text = { type: 'string' };
const { values: flags } = parseArgs({
	options: {
		transport: { ...text, default: 'stdio' },
		revision: text,
		log: text,
		name: { ...text, default: 'fixture' },
		pageSize: { ...text, default: '100' },
		port: { ...text, default: '0' },
		tools: text,
		follows: text,
	},
});

const journal = openJournal(flags.log);
journal.record('start');

const { serve } = flags.revision === '2026-07-28' ? require('./modern') : require('./legacy');
const fixture = flags.follows ? followingFixture(flags.follows) : createFixture(flags, journal);
serve({ ...flags, journal, fixture });
