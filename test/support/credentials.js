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

/** Another credential, like this one but for the given fields. */
function withFields({ type, data }, fields) {
	return { type, data: { ...data, ...fields } };
}

module.exports = {
	CONNECTION_TYPES,
	commandCredential,
	configCredential,
	httpCredential,
	sseCredential,
	withFields,
};
