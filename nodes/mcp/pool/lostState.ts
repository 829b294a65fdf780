// Remembers which connection an execution's, a Session Key's or a shared server's calls went to, so
// that a call which goes to another is told. Across n8n processes only a mark survives: which process
// served the last call. An execution's marks are saved with its data, and a key's in a file.
import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { Fault, type JsonObject, textOrNothing } from '../../util';
import type { ServerSettings } from '../settings';
import type { Connection, EndReason } from './connection';
import { KeyMarks } from './keyMarks';
import { MAX_PROCESSES } from './processCap';

const afresh = (cause: string): string =>
	`The server was started afresh, because ${cause}. Its state is gone: it no longer has anything from earlier calls, such as a login or an open page.`;

const NOTICES: Record<EndReason | 'newToken' | 'moved' | 'newOnWorker', string> = {
	idle: afresh("it had gone unused for longer than the credential's Idle Timeout"),
	processLimit: afresh(`it had to make room for other servers (${MAX_PROCESSES})`),
	connectionLimit: afresh('it had to make room for other connections'),
	stopped: afresh('it had stopped, or had ended the session'),
	edited: afresh("the credential's values have changed"),
	newToken: afresh('its OAuth token was renewed'),
	moved:
		'Earlier calls went to another copy of the server, because n8n was restarted or this run is on another worker. Their state is gone here, such as a login or an open page.',
	newOnWorker:
		'This server is new on this n8n worker. If earlier runs had the same Session Key, their state is gone here, such as a login or an open page.',
};
const MOST_REMEMBERED = 10_000;
/** The mark where no state is left to lose, and the caller knows it. */
const NOTHING_KEPT = '';

/** One caller's calls to one server. */
class History {
	/** By settingsHash: items with their own variables or URL each have a connection. */
	private readonly records = new Map<string, { record: Connection['record']; calls: number }>();
	private credentialHash?: string;
	private hasMoved = false;
	/** The latest loss that was told, and when. */
	told?: { notice: string; at: number };

	get isEmpty(): boolean {
		return this.records.size === 0;
	}

	move(): void {
		this.records.clear();
		this.hasMoved = true;
	}

	forget(): void {
		this.records.clear();
		this.hasMoved = false;
	}

	lossAt({ record, settings, sessionKey }: Connection): keyof typeof NOTICES | undefined {
		const earlier = this.records.get(settings.settingsHash)?.record;
		// Only a new token makes a shared connection give way while it is open.
		if (earlier) return earlier === record ? undefined : (earlier.endReason ?? 'newToken');
		if (this.hasMoved) return 'moved';
		const isEdited = sessionKey !== undefined || this.credentialHash !== settings.credentialHash;
		return isEdited && !this.isEmpty ? 'edited' : undefined;
	}

	note({ record, settings }: Connection): void {
		if (this.records.size >= MOST_REMEMBERED) this.records.delete([...this.records.keys()][0]);
		const known = this.records.get(settings.settingsHash);
		if (known?.record === record) known.calls++;
		else this.records.set(settings.settingsHash, { record, calls: 1 });
		this.credentialHash = settings.credentialHash;
	}

	takeBack({ record, settings }: Connection): void {
		const known = this.records.get(settings.settingsHash);
		if (known?.record === record && --known.calls === 0) this.records.delete(settings.settingsHash);
	}
}

/** What a ConnectionScope knows of its own calls. Both members are by server and Session Key. */
export class ScopeCalls {
	readonly histories = new Map<string, History>();
	marks: JsonObject = {};

	/** @param isAttended False for a trigger, which must not use up a notice that nobody would read. */
	constructor(readonly isAttended: boolean) {}
}

function historyIn(
	histories: Map<string, History> | LRUCache<string, History>,
	name: string,
): History {
	const history = histories.get(name) ?? new History();
	histories.set(name, history);
	return history;
}

function nameOf({ serverId, sessionKey = '' }: ServerSettings): string {
	return serverId + sessionKey;
}

export class LostState {
	private readonly processId = randomUUID();
	private readonly keyMarks = new KeyMarks(MOST_REMEMBERED);
	/** Of the connections that outlast an execution. */
	private readonly histories = new LRUCache<string, History>({ max: MOST_REMEMBERED });

	/**
	 * Gives a sentence for the caller, once, if this is not the server that its last call went to.
	 * A call that a person approved is refused instead, unless the model knew when it asked for it.
	 */
	noteCall(connection: Connection, server: ServerSettings, scope: ScopeCalls): string | undefined {
		const { sessionKey, reuse, submittedForReviewAt } = server;
		const wasCalled = connection.wasCalled;
		connection.wasCalled = true;
		if (!connection.session?.mayKeepState) return undefined;
		const name = nameOf(server);
		const isLasting = sessionKey !== undefined || (reuse === 'shared' && scope.isAttended);
		const own = historyIn(scope.histories, name);
		const lasting = isLasting ? historyIn(this.histories, name) : undefined;
		const ownMark = textOrNothing(scope.marks[name]);
		const keyMark = sessionKey === undefined ? undefined : this.keyMarks.get(name);
		if (ownMark && ownMark !== this.processId) own.move();
		if (keyMark && keyMark !== this.processId) lasting?.move();

		let loss = own.lossAt(connection) ?? lasting?.lossAt(connection);
		if (!wasCalled && own.isEmpty && lasting?.isEmpty !== false) {
			// A history is dropped after a long wait or among too many, and then its mark is all that is left.
			if ([ownMark, keyMark].includes(this.processId)) loss ??= 'stopped';
			const isUnknownKey = sessionKey !== undefined && (ownMark ?? keyMark) === undefined;
			if (isUnknownKey && process.env.EXECUTIONS_MODE === 'queue') loss ??= 'newOnWorker';
		}
		if (loss) own.told = { notice: NOTICES[loss], at: Date.now() };
		const isApproved = submittedForReviewAt !== undefined;
		if (isApproved && own.told && (loss || own.told.at >= submittedForReviewAt)) {
			// With nothing left to lose, a second approval holds on any worker.
			if (loss) this.forget(server, scope);
			throw new Fault(
				'not-allowed',
				`Nothing was run, though the call was approved. ${own.told.notice} Repeat the earlier calls that this one builds on, if any, and then make it again.`,
			);
		}
		own.note(connection);
		lasting?.note(connection);
		scope.marks[name] = this.processId;
		if (sessionKey !== undefined && keyMark !== this.processId)
			this.keyMarks.set(name, this.processId);
		return loss && NOTICES[loss];
	}

	/** For a call that the server turned away unread, which so left no state there. */
	takeBack(connection: Connection, server: ServerSettings, scope: ScopeCalls): void {
		const name = nameOf(server);
		const [own, lasting] = [scope.histories.get(name), this.histories.get(name)];
		own?.takeBack(connection);
		lasting?.takeBack(connection);
		if (own?.isEmpty && lasting?.isEmpty !== false) this.forget(server, scope);
	}

	forget(server: ServerSettings, scope: ScopeCalls): void {
		const name = nameOf(server);
		scope.histories.get(name)?.forget();
		scope.marks[name] = NOTHING_KEPT;
		if (server.sessionKey !== undefined) this.keyMarks.set(name, NOTHING_KEPT);
		this.histories.delete(name);
	}
}
