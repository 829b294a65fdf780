import { formatCommandLine } from '../config/commandLine';
import { type ClientSettings, REVISIONS, type ServerSettings } from '../config/settings';
import type { Run } from '../connection/run';
import type { JsonObject } from '../json';
import { forwardedVariables } from '../transport/childEnvironment';
import { type CatalogueEntry, askEachServer, catalogueOf } from './catalogue';
import { formatPin } from './pins';
import type { Tool } from './tool';

/** What a model reads and a reviewer does not see. */
const INVISIBLE = /(?![\t\n\r])[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu;

export interface Whereabouts {
	commandLine?: string;
	workingFolder?: string;
	url?: string;
	variables?: string[];
	headers?: string[];
}

/** Where a server is and what it is given: names, never values. */
export function whereaboutsOf({ address, mask }: ServerSettings): Whereabouts {
	if (address.kind !== 'command')
		return { url: mask(address.url), headers: Object.keys(address.headers) };
	return {
		commandLine: formatCommandLine(mask(address.command), address.args.map(mask)),
		workingFolder: address.cwd && mask(address.cwd),
		variables: Object.keys({ ...forwardedVariables(), ...address.env }),
	};
}

function authenticationOf({ address, token }: ServerSettings): string {
	if (address.kind === 'command') return "None: it is a local program with n8n's rights";
	if (token) return 'OAuth2 token';
	const url = new URL(address.url);
	const ways = [
		Object.keys(address.headers).length > 0 &&
			`Headers (${Object.keys(address.headers).join(', ')})`,
		url.username + url.password !== '' && 'User and password in the URL',
		url.search !== '' && 'Possibly the query of the URL',
	];
	return ways.filter(Boolean).join('; ') || 'None';
}

function stringsIn(value: unknown): string[] {
	if (typeof value === 'string') return [value];
	return typeof value === 'object' && value !== null
		? Object.entries(value).flat().flatMap(stringsIn)
		: [];
}

function invisibleCharactersIn(tool: Tool): string[] {
	const found = new Set(stringsIn(tool).flatMap((text) => text.match(INVISIBLE) ?? []));
	return [...found].map(
		(character) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`,
	);
}

/** A hint that is missing has the protocol's default, which assumes the worst. */
function claimsOf({ annotations = {} }: Tool): JsonObject {
	const writes = annotations.readOnlyHint !== true;
	return {
		stated: ['readOnlyHint', 'destructiveHint', 'openWorldHint'].some(
			(hint) => hint in annotations,
		),
		writes,
		deletes: writes && annotations.destructiveHint !== false,
		sendsOutside: annotations.openWorldHint !== false,
	};
}

function describeTool({ offered, withheld }: CatalogueEntry): JsonObject {
	const { name, title, description, inputSchema } = offered;
	return {
		name,
		title,
		description,
		schema: inputSchema,
		serverClaims: claimsOf(offered),
		withheld,
	};
}

function maskStrings(value: unknown, client: ClientSettings): unknown {
	return JSON.parse(JSON.stringify(value), (_key, member) =>
		typeof member === 'string' ? client.mask(member) : member,
	);
}

/** What to know before trusting a credential's servers. */
export async function inspectServers(run: Run, client: ClientSettings): Promise<JsonObject> {
	const { answers, unreachable } = await askEachServer(run, client, async (connection) => {
		const { entries } = await catalogueOf(connection, client, 'fresh', run.signal);
		return { entries, facts: connection.facts, settings: connection.settings };
	});
	const entries = answers.flatMap((answer) => answer.entries);
	const servers = answers.map(({ facts, settings, entries: own }) => ({
		configuredAs: settings.name,
		name: facts.name,
		version: facts.version,
		transport: facts.transport,
		...whereaboutsOf(settings),
		authentication: authenticationOf(settings),
		revisions: {
			inUse: facts.revision,
			server: facts.revisions ?? [facts.revision],
			client: settings.revision === undefined ? REVISIONS : [settings.revision],
		},
		toolCount: own.length,
	}));
	const invisible = entries
		.map(({ offered }) => ({ tool: offered.name, characters: invisibleCharactersIn(offered) }))
		.filter(({ characters }) => characters.length > 0);
	const reviewable = entries.filter(
		({ withheld }) => withheld !== 'blocked' && withheld !== 'not allowed',
	);
	return {
		servers: maskStrings(servers, client),
		unreachableServers: unreachable,
		note: "serverClaims are the server's own claims, and nothing checks them. Where it states none, the worst is assumed.",
		tools: maskStrings(entries.map(describeTool), client),
		withheld: entries.flatMap(({ offered, withheld }) =>
			withheld ? [{ tool: offered.name, reason: withheld }] : [],
		),
		invisibleCharacters: invisible,
		pinnedTools: reviewable
			.map(({ offered, definition }) => formatPin(offered.name, definition))
			.join(' '),
	};
}
