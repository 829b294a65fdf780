const FORWARD_PREFIX = 'MCP_';

/** What any program needs to run. The rest of n8n's environment holds its secrets. */
const BASICS = new Set(
	[
		'PATH HOME USER LOGNAME SHELL TERM TMPDIR TZ LANG LANGUAGE',
		'HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY',
		'NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE',
		'APPDATA LOCALAPPDATA COMSPEC HOMEDRIVE HOMEPATH PATHEXT PROCESSOR_ARCHITECTURE PROGRAMFILES',
		'SYSTEMDRIVE SYSTEMROOT TEMP TMP USERNAME USERPROFILE WINDIR',
	].flatMap((names) => names.split(' ')),
);

function hostVariables(): Array<[string, string]> {
	return Object.entries(process.env).map(([name, value]) => [name, value ?? '']);
}

/** n8n's `MCP_<NAME>` variables, as `<NAME>`. */
export function forwardedVariables(): Record<string, string> {
	return Object.fromEntries(
		hostVariables()
			.filter(([name]) => name.startsWith(FORWARD_PREFIX) && name !== FORWARD_PREFIX)
			.map(([name, value]) => [name.slice(FORWARD_PREFIX.length), value]),
	);
}

export function inheritedVariables(): Record<string, string> {
	const basics = hostVariables().filter(
		([name]) => BASICS.has(name.toUpperCase()) || name.startsWith('LC_'),
	);
	return { ...Object.fromEntries(basics), ...forwardedVariables() };
}
