import { createHash } from 'node:crypto';
import type { ClientSettings } from '../settings';
import { copyWith } from './rank';
import { registry } from './registry';

/** The same settings, for the connections of one key. A key may be long or secret, so it is hashed. */
export function withSessionKey(client: ClientSettings, key: string | undefined): ClientSettings {
	if (key === undefined) return client;
	const sessionKey = createHash('sha256').update(key, 'utf16le').digest('hex');
	return { ...client, servers: client.servers.map((server) => copyWith(server, { sessionKey })) };
}

/**
 * Ends the key's connections, whatever values they were opened with, as soon as their calls have
 * finished. Gives whether there was one.
 */
export function endSession({ servers }: ClientSettings): boolean {
	const { shared, lostState } = registry();
	const ended = servers.flatMap(({ serverId, sessionKey }) => {
		if (sessionKey === undefined) return [];
		lostState.forgetKey(serverId, sessionKey);
		return shared.all.filter(
			(entry) => entry.sessionKey === sessionKey && entry.settings.serverId === serverId,
		);
	});
	for (const entry of ended) shared.retire(entry, 'stopped');
	return ended.length > 0;
}
