// The credential's test: it connects to each server, and checks the limits against its tools.
import type { ICredentialsDecrypted, INodeCredentialTestResult } from 'n8n-workflow';
import {
	type ClientSettings,
	type ConnectionScope,
	type ServerCatalogue,
	type ServerSettings,
	catalogueOf,
	clearNegotiationCache,
	limitProblems,
	whereaboutsOf,
} from '../../mcp';
import { describeFailure } from '../errors';
import { inOwnScope } from '../executionState';
import { hostEgressFilter } from '../hostModules';
import { clientSettings } from './clientSettings';
import { CONNECTION_TYPES } from './connectionTypes';
import { assertResolved } from './unresolved';

const LIMITS_LEAD = 'The connection works, but a setting does not do what it seems to.';

interface Finding {
	text: string;
	/** The server's tools, where it answered. */
	catalogue?: ServerCatalogue;
}

/** Shows how the settings were read, so that a wrong split is seen at once. */
function describeSettings(server: ServerSettings): string {
	const { commandLine, url, variables = [], headers = [] } = whereaboutsOf(server);
	const parts = [commandLine === undefined ? `URL: ${url}` : `Command line: ${commandLine}`];
	if (variables.length > 0) parts.push(`Variables: ${variables.join(', ')}`);
	if (headers.length > 0) parts.push(`Headers: ${headers.join(', ')}`);
	return `[${parts.join(' | ')}]`;
}

async function testServer(
	scope: ConnectionScope,
	client: ClientSettings,
	server: ServerSettings,
): Promise<Finding> {
	const report = (label: string, text: string): string =>
		`${server.name === undefined ? '' : `"${server.name}"${label}: `}${text}\n${describeSettings(server)}`;
	// A test must really connect: no shared connection, and no remembered revision.
	clearNegotiationCache(server.settingsHash);
	try {
		const tested: ServerSettings = { ...server, reuse: 'execution', refusesUpgrade: true };
		return await scope.use(tested, async (session) => {
			const catalogue = await catalogueOf(session, client, 'fresh', scope.signal);
			const { entries, tools } = catalogue;
			const { name, version, revision, access } = session.facts;
			const withheld = entries.length - tools.length;
			const count = `${entries.length} ${entries.length === 1 ? 'tool' : 'tools'}`;
			const policy = withheld > 0 ? `, of which this credential withholds ${withheld}` : '';
			const text = `Connected to ${`${name} ${version}`.trim() || 'the server'} (MCP ${revision}): ${count}${policy}.${access ? ` ${access}` : ''}`;
			return { text: report('', client.mask(text)), catalogue };
		});
	} catch (error) {
		return { text: report(' failed', describeFailure(error, client.mask)) };
	}
}

export async function testConnection(
	credential: ICredentialsDecrypted,
): Promise<INodeCredentialTestResult> {
	const { id, data = {} } = credential;
	try {
		const type = CONNECTION_TYPES.find((known) => known.credential === credential.type);
		if (!type) throw new Error(`${credential.type} is not an MCP Toolkit credential.`);
		assertResolved(type, data, 'test');
		const client = clientSettings({ type, id, data, egressFilter: hostEgressFilter() });
		const findings = await inOwnScope((scope) =>
			Promise.all(client.servers.map((server) => testServer(scope, client, server))),
		);
		const catalogues = findings.flatMap(({ catalogue }) => catalogue ?? []);
		const problems = await limitProblems(client, catalogues);
		const failed = findings.filter(({ catalogue }) => !catalogue).map(({ text }) => text);
		let lines = findings.map(({ text }) => text);
		if (failed.length > 0) {
			// n8n shows the message as one paragraph, so the servers that work are only named, and last.
			const working = client.servers.filter((_, at) => findings[at].catalogue);
			const names = working.map(({ name }) => `"${name}"`).join(', ');
			const ready = names ? [`Connected, and ready to use: ${names}.`] : [];
			lines = [...failed, ...ready, ...problems];
		} else if (problems.length > 0) lines = [LIMITS_LEAD, ...problems, ...lines];
		// n8n shows the text of a failed test only, so a limit that does not hold has to fail it.
		const status = failed.length + problems.length > 0 ? 'Error' : 'OK';
		return { status, message: lines.join('\n\n') };
	} catch (error) {
		return { status: 'Error', message: describeFailure(error) };
	}
}
