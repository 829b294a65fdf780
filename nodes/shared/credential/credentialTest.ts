import type { ICredentialsDecrypted, INodeCredentialTestResult } from 'n8n-workflow';
import {
	type ClientSettings,
	Fault,
	type Run,
	type ServerSettings,
	type ToolNames,
	catalogueOf,
	forget,
	namesOf,
	unmatchedPatterns,
	whereaboutsOf,
} from '../../mcp';
import { clientSettings } from './clientSettings';
import { CONNECTION_TYPES } from './connectionTypes';
import { type NamedAddress, credentialAddresses } from './credentialAddresses';
import { describeFailure } from '../errors';
import { inOwnRun } from '../host/executionRun';
import { hostEgressFilter } from './networkRules';
import { assertResolved } from './unresolved';

interface Finding {
	text: string;
	/** Its name in a pasted configuration. */
	server?: string;
	/** Its tools, where the server answered. */
	names?: ToolNames[];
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
		`Note on "${name}": these keys have no effect here: ${ignoredKeys.join(', ')}. Use the credential's Timeout, Allowed Tools and Blocked Tools instead.`,
	];
}

/** A misspelt entry blocks nothing, and would otherwise pass the test in silence. */
function describeUnmatched({ policy }: ClientSettings, findings: Finding[]): string[] {
	const { blockedTools } = unmatchedPatterns(
		policy,
		findings.flatMap(({ names }) => names ?? []),
	);
	if (blockedTools.length === 0) return [];
	return [
		`Note: these entries of Blocked Tools match no tool: ${blockedTools.join(', ')}. Check their spelling.`,
	];
}

async function describeServer(
	run: Run,
	client: ClientSettings,
	server: ServerSettings,
): Promise<Finding> {
	// A test must really connect: no shared connection, and no remembered revision.
	forget(server.identity);
	return await run.use({ ...server, reuse: 'execution' }, async (session) => {
		const { entries, tools } = await catalogueOf(session, client, 'fresh', run.signal);
		const { name, version, revision } = session.facts;
		const withheld = entries.length - tools.length;
		const count = `${entries.length} ${entries.length === 1 ? 'tool' : 'tools'}`;
		const policy = withheld > 0 ? `, of which this credential withholds ${withheld}` : '';
		return {
			text: client.mask(
				`Connected to ${`${name} ${version}`.trim() || 'the server'} (MCP ${revision}): ${count}${policy}.`,
			),
			names: entries.map(({ definition }) => namesOf(definition.name, server, client)),
		};
	});
}

async function testServer(
	run: Run,
	client: ClientSettings,
	server: ServerSettings,
): Promise<Finding> {
	const outcome = await describeServer(run, client, server).catch((error: unknown): Finding => ({
		text: describeFailure(error, client.mask),
	}));
	const label =
		server.name === undefined ? '' : `"${server.name}"${outcome.names ? '' : ' failed'}: `;
	return {
		...outcome,
		server: server.name,
		text: `${label}${outcome.text}\n${describeSettings(server)}`,
	};
}

/** n8n shows the message as one paragraph, so the servers that work are only named, and last. */
function describeFailed(findings: Finding[]): string[] {
	const working = findings.filter(({ names }) => names).map(({ server }) => `"${server}"`);
	return [
		...findings.filter(({ names }) => !names).map(({ text }) => text),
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
		const outcomes = await inOwnRun(
			async (run) =>
				await Promise.all(
					client.servers.map(async (server) => await testServer(run, client, server)),
				),
		);
		const allAnswered = outcomes.every(({ names }) => names);
		const notes = [
			...credentialAddresses(type, source.data).flatMap(describeIgnored),
			...(allAnswered ? describeUnmatched(client, outcomes) : []),
		];
		return {
			status: allAnswered ? 'OK' : 'Error',
			message: [
				...(allAnswered ? outcomes.map(({ text }) => text) : describeFailed(outcomes)),
				...notes,
			].join('\n\n'),
		};
	} catch (error) {
		return { status: 'Error', message: describeFailure(error) };
	}
}
