const { startServer } = require('./servers');
const { chain, executeTool } = require('./workflows');

const reachServer = (fields, tools = require.resolve('../servers/reachTools')) =>
	startServer({ tools, fields });

/** The JSON in the text with which a tool answers. */
async function answerOf(n8n, credential, tool, args = {}) {
	const execution = await n8n.run(
		chain(executeTool('Call', credential, tool, JSON.stringify(args))),
	);
	return JSON.parse(execution.json('Call')[0].result.content[0].text);
}

/** What came of each attempt of test/servers/reachTools.js, by its name. */
async function reach(n8n, fields, attempts) {
	return answerOf(n8n, (await reachServer(fields)).credential, 'reach', attempts);
}

/** The same outcome for each of the attempts. */
const each = (attempts, outcome) =>
	Object.fromEntries(Object.keys(attempts).map((name) => [name, outcome]));

module.exports = { answerOf, each, reach, reachServer };
