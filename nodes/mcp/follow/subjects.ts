// What a server can be followed for, and how each is read.
import { type JsonObject, objectsIn } from '../../util';
import { type OpenRecord, recorded } from '../call/callRecord';
import { catalogueOf } from '../catalogue/catalogue';
import { namesOf } from '../catalogue/serverCatalogue';
import { fingerprint } from '../policy/pins';
import { reasonByName } from '../policy/policy';
import type { ConnectionScope } from '../pool/connectionScope';
import { withElicitation } from '../session/elicitation';
import type { Session } from '../session/session';
import type { ClientSettings, ServerSettings } from '../settings';
import type { Topic } from './watch';

export interface Subject<T> {
	topic: Topic;
	/** Asks the server, and never a cache. */
	read(session: Session, signal: AbortSignal): Promise<T>;
}

export function resourceSubject(client: ClientSettings, uri: string): Subject<JsonObject[]> {
	return {
		topic: { kind: 'resource', uri },
		async read(session, signal) {
			const record: OpenRecord = { method: 'resources/read', tool: uri, server: session.settings };
			return await recorded(client, record, async () => {
				const { result } = await withElicitation(undefined, (elicitation) =>
					session.request('resources/read', { uri }, { signal, elicitation }),
				);
				record.result = result;
				return objectsIn(result.contents);
			});
		},
	};
}

export interface ToolPrints {
	/** By the server's own name for a tool, text that changes whenever its pin would. */
	prints: Map<string, string>;
	/** The name that users know it by, unless the credential rules that name out. */
	offeredName(own: string): string | undefined;
}

/** Pins hide no tool here: the one that no longer matches its pin is the one to hear of. */
export function toolsSubject(client: ClientSettings): Subject<ToolPrints> {
	return {
		topic: { kind: 'tools' },
		async read(session, signal) {
			const { byOwnName } = await catalogueOf(session, client, 'fresh', signal);
			const prints = new Map<string, string>();
			for (const [own, namesakes] of byOwnName) {
				const each = namesakes.map(({ definition }) => fingerprint(definition));
				prints.set(own, each.sort().join(' '));
			}
			const offeredName = (own: string): string | undefined => {
				const names = namesOf(own, session.settings, client);
				return reasonByName(client.policy, names) ? undefined : names.offered;
			};
			return { prints, offeredName };
		},
	};
}

export async function readOnce<T>(
	scope: ConnectionScope,
	server: ServerSettings,
	subject: Subject<T>,
): Promise<T> {
	return await scope.use(server, (session) => subject.read(session, scope.signal), {
		repeatable: true,
	});
}
