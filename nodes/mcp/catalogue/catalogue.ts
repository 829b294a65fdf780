// The tools and instructions of all of a credential's servers.
import { Fault } from '../../util';
import { formatInstructionsPin } from '../policy/pins';
import { assertNoProse } from '../policy/policy';
import type { ConnectionScope } from '../pool/connectionScope';
import type { Freshness } from '../session/lists';
import type { Session } from '../session/session';
import type { ClientSettings } from '../settings';
import {
	type CatalogueEntry,
	type OfferedTools,
	ServerCatalogue,
	assertRestrictionsFit,
	isRuledOut,
} from './serverCatalogue';

/** What a server says about how to use it. */
export interface Instructions {
	/** Its name, where the credential has several servers. */
	server?: string;
	/** Masked. */
	text: string;
	pin: string;
	/** Whether the credential has pins, and none for this text. */
	isWithheld: boolean;
}

export interface UnreachableServer {
	server: string;
	error: string;
}

export interface Catalogue extends OfferedTools {
	/** The tools, with those that only their pins hold back. */
	despitePins: CatalogueEntry[];
	unreachable: UnreachableServer[];
	/** Where they were asked for, those that the pins let through. */
	instructions: Instructions[];
}

export function instructionsOf(
	{ facts, settings }: Session,
	{ servers, policy, mask }: ClientSettings,
): Instructions | undefined {
	const { instructions } = facts;
	if (typeof instructions !== 'string' || instructions.trim() === '') return undefined;
	const server = servers.length > 1 ? settings.name : undefined;
	const pin = formatInstructionsPin(server, instructions);
	const isWithheld = policy.pins !== undefined && !policy.pins.all.has(pin);
	return { server, text: mask(instructions), pin, isWithheld };
}

declare module '../session/session' {
	interface Session {
		/** Made from its latest list of tools. A session serves only one policy, so this can be reused. */
		catalogue?: ServerCatalogue;
	}
}

export async function catalogueOf(
	session: Session,
	client: ClientSettings,
	freshness: Freshness,
	signal: AbortSignal,
): Promise<ServerCatalogue> {
	// A server that changes a pinned tool cannot be trusted to announce it.
	const listed = await session.lists.get('tools', client.policy.pins ? 'fresh' : freshness, signal);
	if (session.catalogue?.listed === listed) return session.catalogue;
	return (session.catalogue = new ServerCatalogue(listed, session.settings, client));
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
	const entries = catalogues.flatMap((catalogue) => catalogue.entries);
	if (answers.length > 0) assertRestrictionsFit(client, catalogues);
	// A word in Allowed Tools is not excused by a server that did not answer.
	if (answers.length > 0 && unreachable.length > 0) {
		const names = entries.map((entry) => entry.names);
		assertNoProse(client.policy, names);
	}
	const offered = catalogues.map((catalogue) => catalogue.toolsWithout(client.fixed));
	return {
		tools: offered.flatMap(({ tools }) => tools),
		unfixed: offered.flatMap(({ unfixed }) => unfixed),
		despitePins: entries.filter((one) => !isRuledOut(one)),
		unreachable,
		instructions: answers
			.flatMap(({ instructions }) => instructions ?? [])
			.filter(({ isWithheld }) => !isWithheld),
	};
}
