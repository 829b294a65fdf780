// Servers that are started ahead of their use: at most one spare for each server of a credential.
// Only a use orders a spare, so none is started in a loop, and a spare takes only free room.
//
// Some servers cannot run twice. So once a spare has failed to start or a server has died, the spare
// starts only while no other copy runs, until two copies are seen running together.
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { SavedVersion, ServerSettings } from '../settings';
import { Connection, type Holder, later, outsideAnyExecution } from './connection';
import type { ProcessCap } from './processCap';

/** Starting a process stalls n8n for a moment and takes a core, so a short execution ends first. */
const START_DELAY_MS = 1000;
/** n8n tells no worker of an edit, so the saved credential is polled. */
const EDIT_POLL_MS = 2000;

/** The standing order for one server's spare. */
interface Order {
	values: string;
	settingsVersion: number;
	spare?: Connection;
	/** Set while a spare is due and not yet started. */
	wanted?: ServerSettings;
	delay?: NodeJS.Timeout;
	expiry?: NodeJS.Timeout;
}

/** A session that was opened under one OAuth sign-in must not serve another. */
function valuesOf({ settingsHash, signIn = '' }: ServerSettings): string {
	return settingsHash + signIn;
}

export class Spares {
	/** Both by serverId. */
	private readonly orders = new Map<string, Order>();
	private readonly editedAt = new Map<string, number>();
	/** By settingsHash. */
	private readonly runsAlone = new LRUCache<string, true>({ max: 1000 });

	constructor(private readonly cap: ProcessCap) {}

	/** Ends a spare that the credential, as just read, has no use for. */
	dropIfOutdated(settings: ServerSettings): void {
		const order = this.orders.get(settings.serverId);
		if (!order || settings.settingsVersion < order.settingsVersion) return;
		if (settings.reuse !== 'ready' || valuesOf(settings) !== order.values)
			this.drop(settings.serverId);
	}

	/** A spare that is still starting is given out too, as it has a head start. */
	take(settings: ServerSettings): Connection | undefined {
		const order = this.orders.get(settings.serverId);
		if (order?.values !== valuesOf(settings)) return undefined;
		const { spare } = order;
		order.spare = undefined;
		if (spare?.hasDied) spare.close();
		return spare?.isSpare ? spare : undefined;
	}

	/** Opens or prolongs the order. It comes before a server's start, so that an edit meanwhile is seen. */
	renewOrder(settings: ServerSettings, holder: Holder): Order | undefined {
		const { serverId, savedVersion, settingsVersion } = settings;
		// A scope that is older than an edit may still have the values from before it.
		if (holder.createdAt < (this.editedAt.get(serverId) ?? 0)) return undefined;
		this.dropIfOutdated(settings);
		const order = this.orders.get(serverId) ?? { values: valuesOf(settings), settingsVersion };
		if (order.values !== valuesOf(settings)) return undefined;
		if (savedVersion && !this.orders.has(serverId))
			void outsideAnyExecution(() => this.dropOnEdit(serverId, order, savedVersion));
		this.orders.set(serverId, order);
		order.settingsVersion = Math.max(order.settingsVersion, settingsVersion);
		clearTimeout(order.expiry);
		order.expiry = later(settings.time.idle, this.drop.bind(this, serverId));
		return order;
	}

	/** For settings with which a server has just been seen to work. */
	startSoon(settings: ServerSettings, holder: Holder): void {
		const order = this.renewOrder(settings, holder);
		if (!order) return;
		const programs = this.cap.programsOf(settings.serverId);
		const running = programs.filter((one) => one.owner && !one.isClosing && one.session?.isOpen);
		if (running.length > 1) this.runsAlone.delete(settings.settingsHash);
		if (order.spare?.hasDied) order.spare.close();
		if (order.spare?.isSpare) return;
		order.wanted = settings;
		order.delay ??= later(START_DELAY_MS, this.startIfWanted.bind(this, settings.serverId));
	}

	noteDeath({ settingsHash }: ServerSettings): void {
		this.runsAlone.set(settingsHash, true);
	}

	startIfWanted(serverId: string): void {
		const order = this.orders.get(serverId);
		const settings = order?.wanted;
		if (!order || !settings) return;
		clearTimeout(order.delay);
		order.delay = undefined;
		if (settings.address.kind === 'command' && !this.cap.hasRoom) return;
		const isAlone = this.cap.programsOf(serverId).length === 0;
		if (!isAlone && this.runsAlone.has(settings.settingsHash)) return;
		order.wanted = undefined;
		void outsideAnyExecution(() => this.start(order, settings, isAlone));
	}

	private async start(order: Order, settings: ServerSettings, isAlone: boolean): Promise<void> {
		const spare = (order.spare = new Connection({ ...settings, sessionKey: undefined }, this.cap));
		spare.orderedWith = settings;
		try {
			const session = await spare.opening;
			await session.lists.get('tools', 'current', spare.signal);
			// A list is not kept if it changed on its way, as when a server adds tools after the handshake.
			if (spare.isSpare) await session.lists.get('tools', 'recent', spare.signal);
		} catch {
			// Whoever needs the server next starts it, and is told the cause then.
			if (!spare.isClosing) this.noteDeath(settings);
			if (!spare.isSpare) return;
			spare.close();
			if (!isAlone) order.wanted = settings;
			await spare.closed;
			this.startIfWanted(settings.serverId);
		} finally {
			spare.orderedWith = undefined;
		}
	}

	private async dropOnEdit(serverId: string, order: Order, read: SavedVersion): Promise<void> {
		const first = await read();
		const isOpen = (): boolean => this.orders.get(serverId) === order;
		do await sleep(EDIT_POLL_MS, undefined, { ref: false });
		while (isOpen() && first !== undefined && (await read()) === first);
		if (!isOpen()) return;
		this.editedAt.set(serverId, performance.now());
		this.drop(serverId);
	}

	private drop(serverId: string): void {
		const order = this.orders.get(serverId);
		this.orders.delete(serverId);
		clearTimeout(order?.delay);
		clearTimeout(order?.expiry);
		order?.spare?.close();
	}
}
