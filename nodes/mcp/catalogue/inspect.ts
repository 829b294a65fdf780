// Inspect Server's report.
import { formatCommandLine } from '../../settings';
import type { JsonObject } from '../../util';
import { changedParts, formatPin, joinPins } from '../policy/pins';
import type { Policy } from '../policy/policy';
import type { ConnectionScope } from '../pool/connectionScope';
import type { Session } from '../session/session';
import { type ClientSettings, REVISIONS, type ServerSettings } from '../settings';
import { forwardedVariables, inheritedVariables } from '../transport/stdio/command';
import { type Instructions, askEachServer, catalogueOf, instructionsOf } from './catalogue';
import { type CatalogueEntry, isRuledOut, limitProblems, namesOf } from './serverCatalogue';
import type { Tool } from './tool';

/** Characters that a model reads and a reviewer does not see. */
const INVISIBLE = /(?![\t\n\r])[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu;
const HINTS = ['readOnlyHint', 'destructiveHint', 'openWorldHint'];
/** Where the lists rule out more tools than this, those are only named, all in one line. */
const MOST_RULED_OUT = 25;

interface Whereabouts {
	commandLine?: string;
	workingFolder?: string;
	url?: string;
	messagesUrl?: string;
	variables?: string[];
	headers?: string[];
}

/** Where a server is and what it is given: names, never values. */
export function whereaboutsOf({ address, mask }: ServerSettings): Whereabouts {
	if (address.kind !== 'command') {
		return {
			url: mask(address.url),
			messagesUrl: address.messagesUrl && mask(address.messagesUrl),
			headers: Object.keys(address.headers),
		};
	}
	return {
		commandLine: formatCommandLine(mask(address.command), address.args.map(mask)),
		workingFolder: address.cwd && mask(address.cwd),
		variables: Object.keys({ ...forwardedVariables(), ...address.env }),
	};
}

function authenticationOf({ address, token }: ServerSettings): string {
	if (address.kind === 'command') return 'None: it is a local program';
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

/** Every name and value in it, as one text. */
function textOf(value: unknown): string {
	if (typeof value !== 'object' || value === null) return String(value);
	return Object.entries(value).flat().map(textOf).join(' ');
}

function invisibleCharactersIn(value: Tool | string): string[] {
	const found = new Set(textOf(value).match(INVISIBLE));
	return [...found].map(
		(character) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`,
	);
}

/** A hint that is missing has the protocol's default, which assumes the worst. */
function claimsOf({ annotations = {} }: Tool): JsonObject {
	const writes = annotations.readOnlyHint !== true;
	return {
		stated: HINTS.some((hint) => hint in annotations),
		writes,
		deletes: writes && annotations.destructiveHint !== false,
		sendsOutside: annotations.openWorldHint !== false,
	};
}

/** Shows all that its pin is a hash of. The pin itself is left unmasked, or it would not match. */
function describeTool(entry: CatalogueEntry, client: ClientSettings): JsonObject {
	const { offered, definition, withheld } = entry;
	const { inputSchema: schema, ...rest } = offered;
	const shown = masked({ ...rest, schema, serverClaims: claimsOf(offered), withheld }, client);
	return Object.assign({}, shown, { pin: formatPin(offered.name, definition) });
}

function describeWithheld(entry: CatalogueEntry, { pins }: Policy): JsonObject[] {
	const { offered, definition, withheld: reason } = entry;
	if (!reason) return [];
	const changed = pins && reason === 'changed' && changedParts(pins, offered.name, definition);
	return [{ tool: offered.name, reason, ...(changed && { changed }) }];
}

function describeServer({ facts, settings }: Session): JsonObject {
	const whereabouts = whereaboutsOf(settings);
	const { variables } = whereabouts;
	return {
		configuredAs: settings.name,
		name: facts.name,
		version: facts.version,
		transport: facts.transport,
		...whereabouts,
		basicVariables:
			variables && Object.keys(inheritedVariables()).filter((name) => !variables.includes(name)),
		access: facts.access,
		authentication: authenticationOf(settings),
		capabilities: facts.capabilities,
		revisions: {
			inUse: facts.revision,
			server: facts.revisions ?? [facts.revision],
			client: settings.revision === undefined ? REVISIONS : [settings.revision],
		},
	};
}

function describeInstructions({ text, isWithheld }: Instructions): JsonObject {
	const characters = invisibleCharactersIn(text);
	return {
		instructions: text,
		...(isWithheld && {
			instructionsWithheld:
				'No model gets these instructions, because Pinned Tools has no pin for them as they are now. If you trust them, paste pinnedTools there again.',
		}),
		...(characters.length > 0 && { invisibleCharactersInInstructions: characters }),
	};
}

function masked(value: unknown, { mask }: ClientSettings): unknown {
	return JSON.parse(JSON.stringify(value), (_key, member) =>
		typeof member === 'string' ? mask(member) : member,
	);
}

/** What to know before trusting a credential's servers. */
export async function inspectServers(
	scope: ConnectionScope,
	given: ClientSettings,
): Promise<JsonObject> {
	// This report is where new pins come from, so unreadable ones only make every tool new.
	const readable = given.policy.pins && { ...given.policy.pins, problem: undefined };
	const client = { ...given, policy: { ...given.policy, pins: readable } };
	const { answers, unreachable } = await askEachServer(scope, client, async (session) => {
		const catalogue = await catalogueOf(session, client, 'fresh', scope.signal);
		const instructions = instructionsOf(session, client);
		const unusable = [...session.unusableTools].map(([own, problem]) => ({
			tool: namesOf(String(own), session.settings, client).offered,
			reason: 'invalid',
			problem,
		}));
		const server = {
			...describeServer(session),
			...(instructions && describeInstructions(instructions)),
			toolCount: catalogue.entries.length,
		};
		return { catalogue, unusable, server, instructionsPin: instructions?.pin };
	});
	const catalogues = answers.map(({ catalogue }) => catalogue);
	const entries = catalogues.flatMap((catalogue) => catalogue.entries);
	const problems = await limitProblems(client, catalogues);
	const servers = answers.map(({ server }) => server);
	const names = entries.map((entry) => entry.names);
	const usable = entries.filter((entry) => !isRuledOut(entry));
	const ruledOut = entries.filter(isRuledOut);
	const isBrief = ruledOut.length > MOST_RULED_OUT;
	const described = isBrief ? usable : entries;
	const withheld = [
		...described.flatMap((entry) => describeWithheld(entry, client.policy)),
		...answers.flatMap(({ unusable }) => unusable),
	];
	const invisible = entries
		.map(({ offered }) => ({ tool: offered.name, characters: invisibleCharactersIn(offered) }))
		.filter(({ characters }) => characters.length > 0);
	const pins = usable.map(({ offered, definition }) => formatPin(offered.name, definition));
	return {
		// First what is to be copied or acted on, as the rest may be thousands of lines.
		pinnedTools: joinPins([...pins, ...answers.flatMap((answer) => answer.instructionsPin ?? [])]),
		...(given.policy.pins?.problem && { pinsProblem: given.policy.pins.problem }),
		...(problems.length > 0 && { problemsWithLimits: problems }),
		unreachableServers: unreachable,
		invisibleCharacters: masked(invisible, client),
		patternsThatMatchNoTool: {
			allowedTools: client.policy.allowed?.unmatchedAmong(names) ?? [],
			blockedTools: client.policy.blocked.unmatchedAmong(names),
		},
		withheld: masked(withheld, client),
		servers: masked(servers, client),
		note: "serverClaims are the server's own claims, and nothing checks them. Where it states none, the worst is assumed.",
		tools: described.map((entry) => describeTool(entry, client)),
		...(isBrief && {
			blockedOrNotAllowed: client.mask(ruledOut.map(({ offered }) => offered.name).join(', ')),
		}),
	};
}
