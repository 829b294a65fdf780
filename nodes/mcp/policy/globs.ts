const KEY_LENGTH = 4;

/** The texts between a glob's stars, in which `?` is any character. */
interface Glob {
	pattern: string;
	parts: string[];
}

function fitsAt(part: string, name: string, start: number): boolean {
	for (let at = 0; at < part.length; at++)
		if (part[at] !== '?' && part[at] !== name[start + at]) return false;
	return true;
}

function indexOfPart(part: string, name: string, from: number): number {
	if (!part.includes('?')) return name.indexOf(part, from);
	for (let at = from; at + part.length <= name.length; at++) if (fitsAt(part, name, at)) return at;
	return -1;
}

/** No regular expression, as the server chooses the name. The earliest place for a part is never wrong. */
function matchesGlob({ parts }: Glob, name: string): boolean {
	const last = parts.length - 1;
	const end = name.length - parts[last].length;
	if (end < 0 || !fitsAt(parts[last], name, end)) return false;
	if (last === 0) return end === 0;
	if (!fitsAt(parts[0], name, 0)) return false;
	let from = parts[0].length;
	for (let at = 1; at < last; at++) {
		const found = indexOfPart(parts[at], name, from);
		if (found === -1) return false;
		from = found + parts[at].length;
	}
	return from <= end;
}

export function isGlob(pattern: string): boolean {
	return /[*?]/.test(pattern);
}

function piecesOf(text: string, length: number): string[] {
	return Array.from({ length: text.length - length + 1 }, (_, at) => text.slice(at, at + length));
}

/** Short pieces of text, each of which every name that the glob matches must hold. */
function keysOf(glob: string): string[] {
	return glob.split(/[*?]/).flatMap((text) => piecesOf(text, Math.min(text.length, KEY_LENGTH)));
}

/** Each glob is filed under its rarest piece of text, so that a name is tried against few of them. */
export class GlobSet {
	private readonly names: Set<string>;
	private readonly byKey = new Map<string, Glob[]>();
	private readonly keyLengths = new Set<number>();

	constructor(patterns: string[]) {
		this.names = new Set(patterns.filter((pattern) => !isGlob(pattern)));
		const globs = [...new Set(patterns.filter(isGlob))];
		const counts = new Map<string, number>();
		for (const key of globs.flatMap(keysOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
		// A shorter piece turns up in more names.
		const cost = (key: string): number => (counts.get(key) ?? 0) * 10 ** (KEY_LENGTH - key.length);
		for (const glob of globs) {
			const key = keysOf(glob).reduce((best, next) => (cost(next) < cost(best) ? next : best));
			const filed = this.byKey.get(key) ?? [];
			filed.push({ pattern: glob, parts: glob.split('*') });
			this.byKey.set(key, filed);
			this.keyLengths.add(key.length);
		}
	}

	matching(name: string): string[] {
		const keys = new Set([...this.keyLengths].flatMap((length) => piecesOf(name, length)));
		const matched = this.names.has(name) ? [name] : [];
		for (const key of keys)
			for (const glob of this.byKey.get(key) ?? [])
				if (matchesGlob(glob, name)) matched.push(glob.pattern);
		return matched;
	}
}
