import { Fault, type JsonObject, isObject, parseJson, textOrNothing } from '../../util';
import {
	type Reason,
	SERVER_SEPARATOR,
	type ToolNames,
	reasonByName,
	reasonByPin,
} from '../policy/policy';
import type { ConnectionScope } from '../pool/connectionScope';
import type { Freshness } from '../session/lists';
import type { Session } from '../session/session';
import type { ClientSettings, ServerSettings } from '../settings';
import { type Instructions, instructionsOf } from './instructions';
import type { Tool } from './tool';
import { reviewLimits, toolsToOffer } from './underLimits';

export interface CatalogueEntry {
	/** As the server describes it. */
	definition: Tool;
	/** The same, under the name that users and models call it by. */
	offered: Tool;
	names: ToolNames;
	withheld?: Reason;
}

export interface ServerCatalogue {
	entries: CatalogueEntry[];
	/** The tools that the policy lets through, under their offered names. */
	tools: Tool[];
	byOwnName: Map<string, CatalogueEntry[]>;
}

export interface UnreachableServer {
	server: string;
	error: string;
}

export interface Catalogue {
	tools: Tool[];
	unreachable: UnreachableServer[];
	/** Where they were asked for, those that the pins let through. */
	instructions: Instructions[];
}

export function namesOf(own: string, server: ServerSettings, client: ClientSettings): ToolNames {
	const qualified = server.name === undefined ? undefined : server.name + SERVER_SEPARATOR + own;
	return { own, qualified, offered: client.servers.length > 1 ? (qualified ?? own) : own };
}

function readTool(entry: JsonObject): Tool[] {
	if (typeof entry.name !== 'string' || entry.name === '') return [];
	const { inputSchema, outputSchema, annotations } = entry;
	const schema = typeof inputSchema === 'string' ? parseJson(inputSchema) : inputSchema;
	return [
		{
			name: entry.name,
			title: textOrNothing(entry.title),
			description: textOrNothing(entry.description),
			inputSchema:
				isObject(schema) && Object.keys(schema).length > 0
					? schema
					: { type: 'object', properties: {} },
			outputSchema: isObject(outputSchema) ? outputSchema : undefined,
			annotations: isObject(annotations) ? annotations : undefined,
		},
	];
}

function judge(
	listed: JsonObject[],
	server: ServerSettings,
	client: ClientSettings,
): ServerCatalogue {
	const byOwnName = new Map<string, CatalogueEntry[]>();
	const entries = listed.flatMap(readTool).map((definition) => {
		const names = namesOf(definition.name, server, client);
		const withheld =
			reasonByName(client.policy, names) ?? reasonByPin(client.policy, names.offered, definition);
		const entry: CatalogueEntry = {
			definition,
			offered: { ...definition, name: names.offered },
			names,
			withheld,
		};
		const namesakes = byOwnName.get(definition.name) ?? [];
		namesakes.push(entry);
		byOwnName.set(definition.name, namesakes);
		return entry;
	});
	// A call names its tool by name alone, so an unreviewed namesake withholds the reviewed one too.
	for (const namesakes of byOwnName.values()) {
		const reason = namesakes.find((entry) => entry.withheld)?.withheld;
		for (const entry of namesakes) entry.withheld ??= reason;
	}
	const tools = entries.filter((entry) => !entry.withheld).map((entry) => entry.offered);
	return { entries, tools, byOwnName };
}

/** The policy is part of a connection's identity, so a kept list needs judging only once. */
const judged = new WeakMap<JsonObject[], ServerCatalogue>();

export async function catalogueOf(
	session: Session,
	client: ClientSettings,
	freshness: Freshness,
	signal: AbortSignal,
): Promise<ServerCatalogue> {
	// A server that changes a pinned tool cannot be trusted to announce it.
	const listed = await session.lists.get('tools', client.policy.pins ? 'fresh' : freshness, signal);
	const catalogue = judged.get(listed) ?? judge(listed, session.settings, client);
	judged.set(listed, catalogue);
	return catalogue;
}

/** Asks every server at once. One that fails is reported, unless none answers and none may be skipped. */
export async function askEachServer<T>(
	scope: ConnectionScope,
	client: ClientSettings,
	ask: (session: Session) => Promise<T>,
	{ skipUnreachable = false } = {},
): Promise<{ answers: T[]; unreachable: UnreachableServer[] }> {
	const maySkip = skipUnreachable || client.servers.length > 1;
	const outcomes = await Promise.all(
		client.servers.map(async (server) => {
			try {
				const use = async (): Promise<T> => await scope.use(server, ask, { repeatable: true });
				return { answer: await (maySkip ? scope.unlessPaused(server, use) : use()) };
			} catch (error) {
				if (!maySkip || !(error instanceof Fault) || error.code === 'cancelled') throw error;
				return { failure: { server: server.name ?? 'server', error: client.mask(error.message) } };
			}
		}),
	);
	const answers = outcomes.flatMap((outcome) => (outcome.failure ? [] : [outcome.answer]));
	const unreachable = outcomes.flatMap((outcome) => outcome.failure ?? []);
	if (answers.length === 0 && !skipUnreachable) {
		throw new Fault(
			'unreachable',
			`None of the servers answered.\n${describeUnreachable(unreachable)}`,
		);
	}
	return { answers, unreachable };
}

export function describeUnreachable(unreachable: UnreachableServer[]): string {
	return unreachable.map(({ server, error }) => `"${server}" is unavailable: ${error}`).join('\n');
}

/** The tools of all the credential's servers that its policy lets through. */
export async function listTools(
	scope: ConnectionScope,
	client: ClientSettings,
	options: { freshness?: Freshness; skipUnreachable?: boolean; withInstructions?: boolean } = {},
): Promise<Catalogue> {
	const { answers, unreachable } = await askEachServer(
		scope,
		client,
		async (session) => ({
			catalogue: await catalogueOf(session, client, options.freshness ?? 'current', scope.signal),
			instructions: options.withInstructions ? instructionsOf(session, client) : undefined,
		}),
		options,
	);
	const catalogues = answers.map(({ catalogue }) => catalogue);
	reviewLimits(client, catalogues);
	const lists = catalogues.map((catalogue) => toolsToOffer(client, catalogue));
	return {
		// The search index is kept by array, so a lone server's array is passed on as it is.
		tools: lists.length === 1 ? lists[0] : lists.flat(),
		unreachable,
		instructions: answers
			.flatMap(({ instructions }) => instructions ?? [])
			.filter(({ isWithheld }) => !isWithheld),
	};
}
