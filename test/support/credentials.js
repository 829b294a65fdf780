// A credential is `{ type, data }`. Nodes that are given the same object use the same credential.

const CONNECTION_TYPES = {
	mcpToolkitStdioApi: 'cmd',
	mcpToolkitHttpApi: 'http',
	mcpToolkitSseApi: 'sse',
	mcpToolkitConfigApi: 'config',
	mcpToolkitOAuth2Api: 'oauth',
};

function commandCredential(command, args = [], fields = {}) {
	return { type: 'mcpToolkitStdioApi', data: { command, args: JSON.stringify(args), ...fields } };
}

function httpCredential(httpStreamUrl, fields = {}) {
	return { type: 'mcpToolkitHttpApi', data: { httpStreamUrl, ...fields } };
}

function sseCredential(sseUrl, fields = {}) {
	return { type: 'mcpToolkitSseApi', data: { sseUrl, ...fields } };
}

/** `config` is text as pasted, or an object. */
function configCredential(config, fields = {}) {
	const text = typeof config === 'string' ? config : JSON.stringify(config);
	return { type: 'mcpToolkitConfigApi', data: { config: text, ...fields } };
}

/** The fields of a list of secrets, from an object of names and values. */
const rowsOf = (key) => (values) => {
	const entries = Object.entries(values);
	const rows = entries.flatMap(([name, value], index) => [
		[`${key}Name${index + 1}`, name],
		[`${key}Value${index + 1}`, value],
	]);
	return { [`${key}Count`]: String(entries.length), ...Object.fromEntries(rows) };
};

const environmentRows = rowsOf('environment');
const headerRows = rowsOf('header');
const variableRows = rowsOf('variable');

/** Another credential, like this one but for the given fields. */
function withFields({ type, data }, fields) {
	return { type, data: { ...data, ...fields } };
}

module.exports = {
	CONNECTION_TYPES,
	commandCredential,
	configCredential,
	environmentRows,
	headerRows,
	httpCredential,
	sseCredential,
	variableRows,
	withFields,
};
