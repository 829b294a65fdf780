// A session's lists of tools, prompts and resources. Each is fetched through all its pages, shared while
// under way, and kept for its `ttlMs` or until a `list_changed` notification.
import {
	Fault,
	type JsonObject,
	LIMITS,
	cancelled,
	lengthAsJson,
	nestsDeeperThan,
	objectsIn,
	unlessAborted,
	valueAt,
} from '../../util';
import type { Requests } from './requests';

const KINDS = {
	tools: { method: 'tools/list', capability: 'tools' },
	prompts: { method: 'prompts/list', capability: 'prompts' },
	resources: { method: 'resources/list', capability: 'resources' },
	resourceTemplates: { method: 'resources/templates/list', capability: 'resources' },
} as const;

export type ListName = keyof typeof KINDS;

/**
 * `current`: as old as the server allows. `recent`: a few seconds more, so that a run of calls
 * does not list before each. `fresh`: asked for now, whatever the server says.
 */
export type Freshness = 'recent' | 'current' | 'fresh';

const RECENT_MS = 10_000;
const UNTIL_NOTIFIED_MS = 5 * 60_000;
const LONGEST_TTL_MS = 24 * 3_600_000;
const METHOD_NOT_FOUND = -32601;

interface Listing {
	entries: JsonObject[];
	fetchedAt: number;
	ttlMs: number;
}

interface Fetch {
	listing: Promise<Listing>;
	stop: AbortController;
	waiters: number;
}

function assertWithin(name: ListName, size: number, limit: number, unit: string): void {
	if (size <= limit) return;
	throw new Fault(
		'limit',
		`The server's list of ${name} goes past the limit of ${limit} ${unit}. Report this to the server's maker.`,
	);
}

/** A page's entries, and about the length of their JSON. Members that nest too deeply are dropped. */
function measured(listed: JsonObject[]): { entries: JsonObject[]; length: number } {
	const length = lengthAsJson(listed, LIMITS.nesting + 2);
	if (Number.isFinite(length)) return { entries: listed, length };
	const isShallow = ([, value]: unknown[]): boolean => !nestsDeeperThan(value, LIMITS.nesting);
	return measured(listed.map((one) => Object.fromEntries(Object.entries(one).filter(isShallow))));
}

export class Lists {
	private readonly kept = new Map<ListName, Listing>();
	private readonly fetches = new Map<ListName, Fetch>();

	constructor(
		private readonly requests: Requests,
		private readonly usableTools: (listed: JsonObject[]) => JsonObject[],
	) {
		requests.listeners.add((method) => {
			for (const name of [...this.kept.keys(), ...this.fetches.keys()])
				if (method === `notifications/${KINDS[name].capability}/list_changed`) this.discard(name);
		});
	}

	/** The same array comes back for as long as the list is kept. */
	async get(name: ListName, freshness: Freshness, signal: AbortSignal): Promise<JsonObject[]> {
		const kept = this.kept.get(name);
		if (kept && freshness !== 'fresh') {
			const lifetime = freshness === 'recent' ? Math.max(kept.ttlMs, RECENT_MS) : kept.ttlMs;
			if (Date.now() - kept.fetchedAt < lifetime) return kept.entries;
		}
		// A list on its way was asked for earlier, and may be from before a change.
		const underWay = freshness === 'fresh' ? undefined : this.fetches.get(name);
		const stop = underWay?.stop ?? new AbortController();
		const fetch = underWay ?? { listing: this.fetchIfOffered(name, stop.signal), stop, waiters: 0 };
		this.fetches.set(name, fetch);
		fetch.waiters++;
		try {
			const listing = await unlessAborted(fetch.listing, signal);
			if (this.fetches.get(name) === fetch) this.kept.set(name, listing);
			return listing.entries;
		} finally {
			const isAbandoned = --fetch.waiters === 0;
			if (isAbandoned && signal.aborted) stop.abort(cancelled());
			if ((isAbandoned || !signal.aborted) && this.fetches.get(name) === fetch)
				this.fetches.delete(name);
		}
	}

	discard(name: ListName): void {
		this.kept.delete(name);
		this.fetches.delete(name);
	}

	private async fetchIfOffered(name: ListName, signal: AbortSignal): Promise<Listing> {
		const isDeclared = Boolean(this.requests.capabilities[KINDS[name].capability]);
		const none = { entries: [], fetchedAt: Date.now(), ttlMs: 0 };
		// Hand-written servers forget to declare their tools, so those are asked for anyway.
		if (!isDeclared && name !== 'tools') return none;
		try {
			const listing = await this.fetchAllPages(name, signal);
			if (name === 'tools') listing.entries = this.usableTools(listing.entries);
			return listing;
		} catch (error) {
			if (!(error instanceof Fault)) throw error;
			const isRefusal =
				error.code === 'server-error' || (error.code === 'http-status' && error.status === 404);
			if (error.status === METHOD_NOT_FOUND || (!isDeclared && isRefusal)) return none;
			throw error;
		}
	}

	private async fetchAllPages(name: ListName, outer: AbortSignal): Promise<Listing> {
		const { method } = KINDS[name];
		const listing: Listing = { entries: [], fetchedAt: Date.now(), ttlMs: LONGEST_TTL_MS };
		const seenPages = new Set<string>();
		let characters = 0;
		let cursor: string | undefined;
		for (let pages = 1; ; pages++) {
			assertWithin(name, pages, LIMITS.listPages, 'pages');
			const params = cursor === undefined ? {} : { cursor };
			const page = await this.requests.complete(method, outer, (signal) =>
				this.requests.send(method, params, { signal }),
			);
			const { entries, length } = measured(objectsIn(page[name]));
			const next = typeof page.nextCursor === 'number' ? String(page.nextCursor) : page.nextCursor;
			listing.ttlMs = Math.min(listing.ttlMs, this.lifetimeOf(name, page));

			// The same entries with the same cursor again: the server is going round in a circle.
			const names = entries.map((entry) => entry.uri ?? entry.uriTemplate ?? entry.name);
			const key = JSON.stringify([next, names]);
			if (seenPages.has(key)) return listing;
			seenPages.add(key);
			characters += length + (typeof next === 'string' ? next.length : 0);
			assertWithin(name, characters / 2 ** 20, LIMITS.listCharacters / 2 ** 20, 'MB');
			assertWithin(name, listing.entries.length + entries.length, LIMITS.listEntries, 'entries');
			for (const entry of entries) listing.entries.push(entry);
			// Older servers end a list with empty text. Since 2026-07-28 that is a cursor like any other.
			if (typeof next !== 'string' || (next === '' && !this.requests.isModern)) return listing;
			cursor = next;
		}
	}

	private lifetimeOf(name: ListName, page: JsonObject): number {
		if (typeof page.ttlMs === 'number') return page.ttlMs;
		const { capabilities, isModern, transport } = this.requests;
		const announcesChanges = valueAt(capabilities, KINDS[name].capability, 'listChanged') === true;
		// Over Streamable HTTP the stream that carries notifications is optional, and may be down.
		return announcesChanges && !isModern && transport.kind !== 'http' ? UNTIL_NOTIFIED_MS : 0;
	}
}
