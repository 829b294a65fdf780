// An external hook for n8n, which loads it when EXTERNAL_HOOK_FILES holds its path.
// MCP 2026-07-28 wants a client to say what kind of application it is when it registers. n8n does
// not, and no node can add to that request. The hook applies to all credentials that register.

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/;

/** @param {{ redirect_uris: string[], application_type?: string }} registration */
function addApplicationType(registration) {
	// A sign-in service may refuse to send a web application's users back to their own machine.
	const isLocal = registration.redirect_uris.every((uri) => LOOPBACK.test(new URL(uri).hostname));
	registration.application_type ??= isLocal ? 'native' : 'web';
}

module.exports = { oauth2: { dynamicClientRegistration: [addApplicationType] } };
