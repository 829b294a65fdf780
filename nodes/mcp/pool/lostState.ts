import { MODERN_REVISION } from '../settings';
import type { Holder } from './holder';
import type { Entry } from './poolEntry';
import { MAX_PROCESSES } from './processLimit';

const CAUSES = {
	idle: "it had gone unused for longer than the credential's Idle Timeout",
	crowded: `it had to make room for other servers (${MAX_PROCESSES})`,
	surplus: 'it had to make room for other connections',
	stopped: 'it had stopped, or had ended the session',
	edited: "the credential's values have changed",
};

export type Ending = keyof typeof CAUSES;

/** What is remembered of a connection after it has gone. */
export interface Life {
	ending?: Ending;
}

const MOST_REMEMBERED = 10_000;
const MOST_VALUES_PER_KEY = 20;

function putLast<T>(map: Map<string, T>, key: string, value: T, most: number): void {
	map.delete(key);
	map.set(key, value);
	const [oldest] = map.keys();
	if (map.size > most) map.delete(oldest);
}

function notice(ending: Ending): string {
	return `The server was started afresh, because ${CAUSES[ending]}. Its state is gone: it no longer has anything from earlier calls, such as a login or an open page.`;
}

/** Knows, for as long as this process lives, whose earlier calls went to a server that has gone. */
export class LostState {
	/** By credential and key, then by the credential's values. */
	private readonly keys = new Map<string, Map<string, Life>>();
	/** By run and place, for connections that have no key. */
	private readonly displaced = new Map<string, Ending>();

	noteEnd(entry: Entry, ending: Ending): void {
		entry.life.ending ??= ending;
		if (entry.sessionKey || !entry.lastCaller || !['crowded', 'surplus'].includes(ending)) return;
		for (const id of [entry.lastCaller, ...[...entry.holders].map((holder) => holder.id)]) {
			putLast(this.displaced, `${id} ${entry.place}`, ending, MOST_REMEMBERED);
		}
	}

	/** Gives the words for the caller, once, if this is not the server that its last call went to. */
	noteCall(entry: Entry, { id }: Holder): string | undefined {
		entry.lastCaller = id;
		const ending = entry.sessionKey ? this.endOfKey(entry) : this.endOf(`${id} ${entry.place}`);
		if (!ending) return undefined;
		const facts = entry.session?.facts;
		const hasNoSessions = facts?.transport === 'http' && facts.revision === MODERN_REVISION;
		return hasNoSessions ? undefined : notice(ending);
	}

	forgetKey(serverId: string, sessionKey: string): void {
		this.keys.delete(serverId + sessionKey);
	}

	private endOf(name: string): Ending | undefined {
		const ending = this.displaced.get(name);
		this.displaced.delete(name);
		return ending;
	}

	private endOfKey({ settings, sessionKey, life }: Entry): Ending | undefined {
		const name = settings.serverId + sessionKey;
		const lives = this.keys.get(name) ?? new Map<string, Life>();
		const isFirst = lives.size === 0;
		const earlier = lives.get(settings.settingsHash);
		putLast(lives, settings.settingsHash, life, MOST_VALUES_PER_KEY);
		putLast(this.keys, name, lives, MOST_REMEMBERED);
		if (isFirst || earlier === life) return undefined;
		return earlier ? (earlier.ending ?? 'stopped') : 'edited';
	}
}
