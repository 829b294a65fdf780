import { createHash } from 'node:crypto';
import type { IDataObject } from 'n8n-workflow';
import { valuesAt } from '../data/fieldPath';
import type { ServerSettings } from '../mcp';
import { connectionTypeOf } from '../n8n/credentials/nodeCredential';
import { MemoryCopy } from '../n8n/workarounds/staticData';
import { Fault, type JsonObject, canonicalJson, parseJson, textOrNothing, valueAt } from '../util';
import type { Context } from './watching';

/** 72 bits. */
const DIGEST_LENGTH = 12;
export const MOST_REMEMBERED = 100_000;
const KEY_NAME = /key|token|secret|pass|pwd|auth|credential|header|^-H$|sig/i;
/** A URL's password, a key in its path, a package's version, a last slash. */
const PASSING =
	/(?<=\/\/)[^/@\s]*@|(?<=^|\/)(?=[a-z_]*\d)[\w=]{24,}(?=\/|$)|(?:@|==)(?:latest|[\^~v]?\d+(?:\.\d+){0,2})$|\/$/gi;
const PLACE_NAME =
	/(?:^|_)(?:url|uri|dsn|connection|endpoint|server|port|domain|site|db|project|workspace|dir|file)(?:_|$)|host|database|\w_path$/i;

export function digest(value: unknown): string {
	const hash = createHash('sha256').update(canonicalJson(value));
	return hash.digest('base64url').slice(0, DIGEST_LENGTH);
}

/** What a server is told by, without what changes while it stays the same: keys, versions and switches. */
export function placeOf({ address }: ServerSettings): string {
	const withoutKeys = (text: string): string =>
		text
			.replace(PASSING, '')
			.replace(/[^?&;\s=]+=[^&;\s]*/g, (pair) => (KEY_NAME.test(pair.split('=')[0]) ? '' : pair));
	if (address.kind !== 'command') return digest(withoutKeys(address.url));
	const { args, env, cwd } = address;
	const isKey = (at: number): boolean =>
		/^-[^=]*$/.test(args[at - 1]) && KEY_NAME.test(args[at - 1]);
	const operands = args.filter((word, at) => !/^-[^=]*$/.test(word) && !isKey(at));
	const places = Object.keys(env).filter((name) => PLACE_NAME.test(name) && !KEY_NAME.test(name));
	const texts = [...operands, ...places.sort().map((name) => env[name]), cwd ?? ''];
	return digest(texts.map(withoutKeys).filter((text) => text !== ''));
}

export function credentialIdOf(context: Context): string | null | undefined {
	return context.getNode().credentials?.[connectionTypeOf(context).credential]?.id;
}

/**
 * What the trigger has seen, as digests in the workflow's static data. n8n saves that on publishing
 * and with each event, so a change is set here only when its items are ready to go.
 */
export class Memory {
	private readonly data: IDataObject;
	private readonly copy: MemoryCopy;

	/**
	 * @param source The digest of what is watched. With another, the memory starts afresh.
	 * @param formerSource The same as an earlier release wrote it.
	 */
	constructor(
		context: Context,
		private readonly source: string,
		formerSource = source,
	) {
		this.data = context.getWorkflowStaticData('node');
		this.copy = new MemoryCopy(context);
		const [latest] = [this.data, ...this.copy.read()]
			.filter((one) => one.source === source || one.source === formerSource)
			.sort((one, other) => Number(other.savedAt ?? 0) - Number(one.savedAt ?? 0));
		if (!latest || (latest === this.data && latest.source === source)) return;
		this.store(textOrNothing(latest.seen) ?? '');
		// What was under a former name has moved.
		if (latest !== this.data) Object.assign(latest, { seen: '', source: '' });
	}

	get isEmpty(): boolean {
		return this.data.source !== this.source;
	}

	/** Undefined until this server has been read once. Each server or kind of fact has a `part`. */
	get(part: string, server?: ServerSettings): string | undefined {
		const parts = this.parts();
		const place = parts.get(`place of ${part}`);
		return place && server && place !== placeOf(server) ? undefined : parts.get(part);
	}

	set(changes: Record<string, string>, server?: ServerSettings): void {
		const parts = this.parts();
		for (const [part, text] of Object.entries(changes)) {
			parts.set(part, text);
			if (server) parts.set(`place of ${part}`, placeOf(server));
		}
		// As text, since n8n wraps each object and list in static data in a proxy.
		const seen = JSON.stringify([...parts]);
		if (this.isEmpty || seen !== this.data.seen) this.store(seen);
	}

	private store(seen: string): void {
		const savedAt = Math.max(Date.now(), Number(this.data.savedAt ?? 0) + 1);
		this.copy.write(Object.assign(this.data, { seen, source: this.source, savedAt }));
	}

	private parts(): Map<string, string> {
		return textPairsIn(this.isEmpty ? undefined : textOrNothing(this.data.seen));
	}
}

/** Reads back the JSON of a map's entries. */
export function textPairsIn(json = ''): Map<string, string> {
	const pairs = parseJson(json);
	if (!Array.isArray(pairs)) return new Map();
	return new Map(pairs.map((pair) => [String(valueAt(pair, 0)), String(valueAt(pair, 1))]));
}

export function idOf(entry: JsonObject, idField: string): unknown[] | undefined {
	if (idField === '') return undefined;
	const ids = valuesAt(entry, idField).filter((id) => id !== null && id !== '');
	// A server may write the same id as 7 and as "7".
	return ids.length > 0 ? ids.map((id) => (typeof id === 'number' ? String(id) : id)) : undefined;
}

export function keyOf(entry: JsonObject, idField: string): string {
	return digest(idOf(entry, idField) ?? entry);
}

export function digestsIn(joined = ''): Set<string> {
	return new Set(joined.match(new RegExp(`.{${DIGEST_LENGTH}}`, 'g')));
}

export function assertFewEnough(entries: JsonObject[]): void {
	if (entries.length <= MOST_REMEMBERED) return;
	const [given, most] = [entries.length, MOST_REMEMBERED].map((n) => n.toLocaleString('en-US'));
	throw new Fault(
		'limit',
		`The tool gave ${given} entries, and the trigger can remember ${most}. Change the tool's parameters so that it gives only the latest, or lower Max Pages.`,
	);
}

/**
 * `seen` is the joined digests of earlier entries. Gives the entries that it lacks, each once, and its
 * new value. Past the limit, the entries that the tool has not given for the longest time are dropped.
 */
export function findUnseen(
	entries: JsonObject[],
	idField: string,
	seen: string,
): { unseen: JsonObject[]; seen: string } {
	const known = digestsIn(seen);
	const unseen: JsonObject[] = [];
	for (const entry of entries) {
		const key = keyOf(entry, idField);
		if (!known.delete(key)) unseen.push(entry);
		known.add(key);
	}
	return { unseen, seen: [...known].slice(-MOST_REMEMBERED).join('') };
}
