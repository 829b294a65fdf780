// A workflow and credentials as users have them saved. Add to them, and never change what is there.
const { CONNECTION_TYPES } = require('../support/credentials');
const credentials = require('./credentials.json');
const workflow = require('./workflow.json');

/** The text in each node's output, with the fixture server. */
const SAVED_RESULTS = {
	'Plain name, JSON text': '3',
	'Expression, JSON object': '7',
	'Expression for the JSON': '11',
	'Plain URI': 'Hello, São Paulo',
	'Plain prompt': 'Greet Kim plainly',
	'Picked name, JSON': '15',
	'Picked name, form': '19',
};

function resultsOf(execution) {
	const textOf = ({ result, resource, prompt }) =>
		(result?.content[0] ?? resource?.contents[0] ?? prompt.messages[0].content).text;
	return Object.fromEntries(
		Object.keys(SAVED_RESULTS).map((name) => [name, textOf(execution.json(name)[0])]),
	);
}

function savedWorkflow(credential) {
	const nodes = workflow.nodes.map((node) => ({
		...node,
		parameters: { connectionType: CONNECTION_TYPES[credential.type], ...node.parameters },
		credentials: { [credential.type]: credential },
	}));
	return { ...workflow, nodes };
}

/** `places` holds the value for each `<name>` in the saved text. */
function savedCredential(type, places) {
	const text = JSON.stringify(credentials.find((credential) => credential.type === type));
	return JSON.parse(text.replace(/<(\w+)>/g, (_, name) => places[name]));
}

module.exports = { SAVED_RESULTS, resultsOf, savedCredential, savedWorkflow };
