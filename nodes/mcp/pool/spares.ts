import type { ServerSettings } from '../settings';
import { watchForEdit } from './editWatch';
import type { Holder } from './holder';
import { later, outsideAnyExecution } from './outside';
import { Entry } from './poolEntry';
import type { ProcessCap } from './processCap';
import { copyWith, rankOf } from './rank';

/** Starting a process stalls n8n for a moment and takes a core, so a short execution ends first. */
const START_DELAY_MS = 1000;
/** How long after a spare is ready the death of a running server is put down to it. */
const BLAME_MS = 1000;

/** What one server of one credential has in reserve. */
interface ResultStore {
	values: string;
	rank: number;
	spare?: Entry;
	/** Set while a spare is ordered and not yet started. */
	wanted?: ServerSettings;
	/** The server cannot run twice, so a spare starts only when no other runs. */
	runsAlone: boolean;
	/** The servers that were running when the spare started. */
	beside: Entry[];
	delay?: NodeJS.Timeout;
	expiry?: NodeJS.Timeout;
	stopWatching?: () => void;
}

/** A session that was opened under one sign-in must not serve another. */
function valuesOf({ settingsHash, signIn = '' }: ServerSettings): string {
	return settingsHash + signIn;
}

/** Servers that are started ahead. Only a use orders one, so none is ever started in a loop. */
export class Spares {
	private readonly shelves = new Map<string, ResultStore>();
	/** By slot, when an edit of the credential was last seen. */
	private readonly edits = new Map<string, number>();
	/** By slot, the values under which a server ran alone when its shelf was dropped. */
	private readonly ranAlone = new Map<string, string>();

	constructor(private readonly cap: ProcessCap) {}

	/** Ends a spare that the credential, as just read, has no use for. */
	dropIfOutdated(settings: ServerSettings): void {
		const shelf = this.shelves.get(settings.serverId);
		if (!shelf || rankOf(settings) < shelf.rank) return;
		if (settings.reuse !== 'ready' || valuesOf(settings) !== shelf.values)
			this.drop(settings.serverId);
	}

	/** One that is still starting is given out too, as it has a head start. */
	take(settings: ServerSettings): Entry | undefined {
		const shelf = this.shelves.get(settings.serverId);
		if (shelf?.values !== valuesOf(settings)) return undefined;
		this.noteCasualties(shelf);
		const { spare } = shelf;
		shelf.spare = undefined;
		if (spare?.hasDied) spare.close();
		return spare?.isSpare ? spare : undefined;
	}

	/** Comes before a server's start, as an edit during that must be seen too. */
	expect(settings: ServerSettings, { since }: Holder): ResultStore | undefined {
		const { serverId, time } = settings;
		// A run that is older than an edit may still have the values from before it.
		if (since < (this.edits.get(serverId) ?? 0)) return undefined;
		this.dropIfOutdated(settings);
		const shelf = this.shelves.get(serverId) ?? this.addShelf(settings);
		if (shelf.values !== valuesOf(settings)) return undefined;
		shelf.rank = Math.max(shelf.rank, rankOf(settings));
		clearTimeout(shelf.expiry);
		shelf.expiry = later(time.idle, this.drop.bind(this, serverId));
		return shelf;
	}

	/** For settings that have just been seen to work. */
	order(settings: ServerSettings, holder: Holder): void {
		const { serverId } = settings;
		const shelf = this.expect(settings, holder);
		if (!shelf) return;
		if (this.runningOf(serverId).length > 1) shelf.runsAlone = false;
		if (shelf.spare?.hasDied) shelf.spare.close();
		if (shelf.spare?.isSpare) return;
		shelf.wanted = settings;
		shelf.delay ??= later(START_DELAY_MS, this.startIfWanted.bind(this, serverId));
	}

	/** A spare takes only room that is free. */
	startIfWanted(serverId: string): void {
		const shelf = this.shelves.get(serverId);
		const settings = shelf?.wanted;
		if (!shelf || !settings) return;
		clearTimeout(shelf.delay);
		shelf.delay = undefined;
		if (settings.address.kind === 'command' && !this.cap.hasRoom) return;
		if (shelf.runsAlone && this.cap.programsOf(serverId).length > 0) return;
		shelf.wanted = undefined;
		void outsideAnyExecution(async () => await this.start(shelf, settings));
	}

	async drain(): Promise<void> {
		const closed = [...this.shelves.values()].map(async ({ spare }) => await spare?.closed);
		for (const serverId of [...this.shelves.keys()]) this.drop(serverId);
		await Promise.all(closed);
	}

	private addShelf(settings: ServerSettings): ResultStore {
		const { serverId, savedVersion } = settings;
		const stopWatching =
			savedVersion && watchForEdit(savedVersion, this.noteEdit.bind(this, serverId));
		const values = valuesOf(settings);
		const runsAlone = this.ranAlone.get(serverId) === values;
		this.ranAlone.delete(serverId);
		const shelf = { values, rank: 0, runsAlone, beside: [], stopWatching };
		this.shelves.set(serverId, shelf);
		return shelf;
	}

	private noteEdit(serverId: string): void {
		this.edits.set(serverId, performance.now());
		this.drop(serverId);
	}

	private async start(shelf: ResultStore, settings: ServerSettings): Promise<void> {
		const { serverId } = settings;
		const hasCompany = this.cap.programsOf(serverId).length > 0;
		shelf.beside = this.runningOf(serverId);
		const spare = (shelf.spare = new Entry(
			copyWith(settings, { sessionKey: undefined }),
			this.cap,
		));
		spare.sponsor = settings;
		try {
			const session = await spare.opening;
			await session.lists.get('tools', 'current', spare.signal);
			// A list is not kept if it changed on its way, as when a server adds tools once greeted.
			if (spare.isSpare) await session.lists.get('tools', 'recent', spare.signal);
			later(BLAME_MS, this.noteCasualties.bind(this, shelf));
		} catch {
			// Whoever needs the server next starts it, and is told the cause then.
			if (hasCompany && !spare.isClosing) shelf.runsAlone = true;
			if (!spare.isSpare) return;
			spare.close();
			if (hasCompany) shelf.wanted = settings;
			await spare.closed;
			this.startIfWanted(serverId);
		} finally {
			spare.sponsor = undefined;
		}
	}

	/** Some servers get their port or lock by ending the one that has it. */
	private noteCasualties(shelf: ResultStore): void {
		if (shelf.beside.some(({ hasDied }) => hasDied)) shelf.runsAlone = true;
		shelf.beside = [];
	}

	private runningOf(serverId: string): Entry[] {
		return this.cap
			.programsOf(serverId)
			.filter((entry) => entry.owner && !entry.isClosing && entry.session?.isOpen);
	}

	private drop(serverId: string): void {
		const shelf = this.shelves.get(serverId);
		if (!shelf) return;
		this.shelves.delete(serverId);
		this.noteCasualties(shelf);
		if (shelf.runsAlone) this.ranAlone.set(serverId, shelf.values);
		clearTimeout(shelf.delay);
		clearTimeout(shelf.expiry);
		shelf.stopWatching?.();
		shelf.spare?.close();
	}
}
