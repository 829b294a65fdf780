import { createHash } from 'node:crypto';
import type { IDataObject } from 'n8n-workflow';
import { valuesAt } from '../data/fieldPath';
import { connectionTypeOf } from '../n8n/credentials/nodeCredential';
import { Fault, type JsonObject, canonicalJson, parseJson, textOrNothing, valueAt } from '../util';
import type { Context } from './watching';

/** 72 bits. */
const DIGEST_LENGTH = 12;
export const MOST_REMEMBERED = 100_000;

export function digest(value: unknown): string {
	const hash = createHash('sha256').update(canonicalJson(value));
	return hash.digest('base64url').slice(0, DIGEST_LENGTH);
}

/**
 * What the trigger has seen, as digests in the workflow's static data. n8n saves that on publishing
 * and with each event, so a change is set here only when its items are ready to go.
 */
export class Memory {
	private readonly data: IDataObject;
	private readonly source: string;

	/** @param watched With another of these, or another credential, the memory starts afresh. */
	constructor(context: Context, watched: unknown[]) {
		const { credentials, parameters } = context.getNode();
		const credential = credentials?.[connectionTypeOf(context).credential]?.id;
		this.data = context.getWorkflowStaticData('node');
		this.source = digest([credential, parameters.event, watched]);
	}

	get isEmpty(): boolean {
		return this.data.source !== this.source;
	}

	/** Undefined until the server has been read once. With several servers, each has a `part`. */
	get(part = ''): string | undefined {
		return this.parts().get(part);
	}

	set(text: string, part = ''): void {
		const parts = this.parts();
		if (parts.get(part) === text) return;
		// As text, since n8n wraps each object and list in static data in a proxy.
		this.data.seen = JSON.stringify([...parts.set(part, text)]);
		this.data.source = this.source;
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

export function assertFewEnough(entries: JsonObject[]): void {
	if (entries.length <= MOST_REMEMBERED) return;
	const [given, most] = [entries.length, MOST_REMEMBERED].map((n) => n.toLocaleString('en-US'));
	throw new Fault(
		'limit',
		`The tool gave ${given} entries, and the trigger can remember ${most}. Change the tool's parameters so that it gives only the latest.`,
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
	const known = new Set(seen.match(new RegExp(`.{${DIGEST_LENGTH}}`, 'g')));
	const unseen: JsonObject[] = [];
	for (const entry of entries) {
		const key = digest(idOf(entry, idField) ?? entry);
		if (!known.delete(key)) unseen.push(entry);
		known.add(key);
	}
	return { unseen, seen: [...known].slice(-MOST_REMEMBERED).join('') };
}
