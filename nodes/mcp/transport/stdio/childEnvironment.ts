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

/** Each look at a value is a search through the whole environment, so the names are chosen first. */
function hostVariables(isWanted: (name: string) => boolean): Array<[string, string]> {
	const names = Object.getOwnPropertyNames(process.env).filter(isWanted);
	return names.map((name) => [name, process.env[name] ?? '']);
}

/** n8n's `MCP_<NAME>` variables, as `<NAME>`. */
export function forwardedVariables(): Record<string, string> {
	return Object.fromEntries(
		hostVariables((name) => name.startsWith(FORWARD_PREFIX) && name !== FORWARD_PREFIX).map(
			([name, value]) => [name.slice(FORWARD_PREFIX.length), value],
		),
	);
}

export function inheritedVariables(): Record<string, string> {
	const basics = hostVariables((name) => BASICS.has(name.toUpperCase()) || name.startsWith('LC_'));
	return { ...Object.fromEntries(basics), ...forwardedVariables() };
}
