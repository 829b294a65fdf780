// Remembers whose earlier calls went to a server that has since ended, so that they can be told.
import { LRUCache } from 'lru-cache';
import { MODERN_REVISION, type ServerSettings } from '../settings';
import type { Connection, EndReason } from './connection';
import { MAX_PROCESSES } from './processCap';

const CAUSES: Record<EndReason, string> = {
	idle: "it had gone unused for longer than the credential's Idle Timeout",
	processLimit: `it had to make room for other servers (${MAX_PROCESSES})`,
	connectionLimit: 'it had to make room for other connections',
	stopped: 'it had stopped, or had ended the session',
	edited: "the credential's values have changed",
};
const REMEMBERED = { max: 10_000 };
const MOST_VALUES_PER_KEY = 20;

export class LostState {
	/** By serverId and Session Key: the latest connection for each set of the credential's values. */
	private readonly keys = new LRUCache<string, Array<Connection['record']>>(REMEMBERED);
	/** By scope and poolKey: connections without a Session Key that were ended to make room. */
	private readonly evicted = new LRUCache<string, EndReason>(REMEMBERED);

	noteEnd(
		{ record, sessionKey, lastCaller, holders, poolKey }: Connection,
		reason: EndReason,
	): void {
		record.endReason ??= reason;
		if (sessionKey || !lastCaller || !['processLimit', 'connectionLimit'].includes(reason)) return;
		for (const { id } of [{ id: lastCaller }, ...holders])
			this.evicted.set(`${id} ${poolKey}`, reason);
	}

	/** Gives a sentence for the caller, once, if this is not the server that its last call went to. */
	noteCall(connection: Connection, scopeId: string): string | undefined {
		const { sessionKey, poolKey, session } = connection;
		const name = `${scopeId} ${poolKey}`;
		const reason = sessionKey ? this.endOfKey(connection) : this.evicted.get(name);
		this.evicted.delete(name);
		connection.lastCaller = scopeId;
		const isStateless =
			session?.facts.transport === 'http' && session.facts.revision === MODERN_REVISION;
		if (!reason || isStateless) return undefined;
		return `The server was started afresh, because ${CAUSES[reason]}. Its state is gone: it no longer has anything from earlier calls, such as a login or an open page.`;
	}

	forgetKey({ serverId, sessionKey }: ServerSettings): void {
		this.keys.delete(serverId + sessionKey);
	}

	private endOfKey({ settings, sessionKey, record }: Connection): EndReason | undefined {
		const name = settings.serverId + sessionKey;
		const records = this.keys.get(name) ?? [];
		const earlier = records.find(({ settingsHash }) => settingsHash === record.settingsHash);
		const others = records.filter((one) => one !== earlier);
		this.keys.set(name, [record, ...others].slice(0, MOST_VALUES_PER_KEY));
		if (records.length === 0 || earlier === record) return undefined;
		return earlier ? (earlier.endReason ?? 'stopped') : 'edited';
	}
}
