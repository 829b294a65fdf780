import { valuesAt } from '../data/fieldPath';
import { Fault, type JsonObject } from '../util';
import { DIGEST_LENGTH, digest } from './memory';

export const MOST_REMEMBERED = 100_000;

export function idOf(entry: JsonObject, idField: string): unknown[] | undefined {
	if (idField === '') return undefined;
	const ids = valuesAt(entry, idField).filter((id) => id !== null && id !== '');
	// A server may write the same id as 7 and as "7".
	return ids.length > 0 ? ids.map((id) => (typeof id === 'number' ? String(id) : id)) : undefined;
}

function digestsIn(text: string): string[] {
	return Array.from({ length: text.length / DIGEST_LENGTH }, (_, index) =>
		text.slice(index * DIGEST_LENGTH, (index + 1) * DIGEST_LENGTH),
	);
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
 * The entries that `seen` lacks, each once, and the text that takes its place. Past the limit, those
 * are forgotten that the tool has not given for the longest time.
 */
export function sift(
	entries: JsonObject[],
	idField: string,
	seen: string,
): { unseen: JsonObject[]; seen: string } {
	const known = new Set(digestsIn(seen));
	const unseen: JsonObject[] = [];
	for (const entry of entries) {
		const key = digest(idOf(entry, idField) ?? entry);
		if (!known.delete(key)) unseen.push(entry);
		known.add(key);
	}
	return { unseen, seen: [...known].slice(-MOST_REMEMBERED).join('') };
}
