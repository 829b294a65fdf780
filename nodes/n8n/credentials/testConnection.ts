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
import { Fault } from '../../util';
import { describeFailure } from '../errors';
import { inOwnScope } from '../executionScope';
import { hostEgressFilter } from '../hostInternals';
import { clientSettings } from './clientSettings';
import { CONNECTION_TYPES } from './connectionTypes';
import { type NamedAddress, credentialAddresses } from './credentialAddresses';
import { assertResolved } from './unresolved';

const LIMITS_LEAD = 'The connection works, but a limit does not do what it seems to.';

interface Finding {
	text: string;
	/** Its name in a pasted configuration. */
	server?: string;
	/** Its tools, where the server answered. */
	catalogue?: ServerCatalogue;
}

/** Shows how the settings were read, so that a wrong split is seen at once. */
function describeSettings(server: ServerSettings): string {
	const { commandLine, url, variables = [], headers = [] } = whereaboutsOf(server);
	const parts = [
		commandLine === undefined ? `URL: ${url}` : `Command line: ${commandLine}`,
		...(variables.length > 0 ? [`Variables: ${variables.join(', ')}`] : []),
		...(headers.length > 0 ? [`Headers: ${headers.join(', ')}`] : []),
	];
	return `[${parts.join(' | ')}]`;
}

function describeIgnored({ name, ignoredKeys }: NamedAddress): string[] {
	if (!ignoredKeys) return [];
	return [
		`Note on "${name}": these keys have no effect here: ${ignoredKeys.join(', ')}. Use the credential's Timeout instead.`,
	];
}

async function describeServer(
	scope: ConnectionScope,
	client: ClientSettings,
	server: ServerSettings,
): Promise<Finding> {
	// A test must really connect: no shared connection, and no remembered revision.
	clearNegotiationCache(server.settingsHash);
	return await scope.use({ ...server, reuse: 'execution' }, async (session) => {
		const catalogue = await catalogueOf(session, client, 'fresh', scope.signal);
		const { entries, tools } = catalogue;
		const { name, version, revision } = session.facts;
		const withheld = entries.length - tools.length;
		const count = `${entries.length} ${entries.length === 1 ? 'tool' : 'tools'}`;
		const policy = withheld > 0 ? `, of which this credential withholds ${withheld}` : '';
		return {
			text: client.mask(
				`Connected to ${`${name} ${version}`.trim() || 'the server'} (MCP ${revision}): ${count}${policy}.`,
			),
			catalogue,
		};
	});
}

async function testServer(
	scope: ConnectionScope,
	client: ClientSettings,
	server: ServerSettings,
): Promise<Finding> {
	const outcome = await describeServer(scope, client, server).catch((error: unknown): Finding => ({
		text: describeFailure(error, client.mask),
	}));
	const label =
		server.name === undefined ? '' : `"${server.name}"${outcome.catalogue ? '' : ' failed'}: `;
	return {
		...outcome,
		server: server.name,
		text: `${label}${outcome.text}\n${describeSettings(server)}`,
	};
}

/** n8n shows the message as one paragraph, so the servers that work are only named, and last. */
function describeFailed(findings: Finding[]): string[] {
	const working = findings.filter(({ catalogue }) => catalogue).map(({ server }) => `"${server}"`);
	return [
		...findings.filter(({ catalogue }) => !catalogue).map(({ text }) => text),
		...(working.length > 0 ? [`Connected, and ready to use: ${working.join(', ')}.`] : []),
	];
}

export async function testConnection(
	credential: ICredentialsDecrypted,
): Promise<INodeCredentialTestResult> {
	try {
		const type = CONNECTION_TYPES.find((known) => known.credential === credential.type);
		if (!type)
			throw new Fault('invalid-settings', `${credential.type} is not an MCP Toolkit credential.`);
		const source = {
			type,
			id: credential.id,
			data: credential.data ?? {},
			egressFilter: hostEgressFilter(),
		};
		assertResolved(type, source.data, 'test');
		const client = clientSettings(source);
		const outcomes = await inOwnScope(
			async (scope) =>
				await Promise.all(
					client.servers.map(async (server) => await testServer(scope, client, server)),
				),
		);
		const catalogues = outcomes.flatMap(({ catalogue }) => catalogue ?? []);
		const texts = outcomes.map(({ text }) => text);
		const problems = await limitProblems(client, catalogues);
		const notes = credentialAddresses(type, source.data).flatMap(describeIgnored);
		if (catalogues.length < outcomes.length)
			return {
				status: 'Error',
				message: [...describeFailed(outcomes), ...problems, ...notes].join('\n\n'),
			};
		// n8n shows the text of a failed test only, so a limit that does not hold has to fail it.
		const lead = problems.length > 0 ? [LIMITS_LEAD, ...problems] : [];
		return {
			status: problems.length > 0 ? 'Error' : 'OK',
			message: [...lead, ...texts, ...notes].join('\n\n'),
		};
	} catch (error) {
		return { status: 'Error', message: describeFailure(error) };
	}
}
