const KEY_LENGTH = 4;

/** `*` is any text and `?` any character. No regular expression, as the server chooses the name. */
function matchesGlob(pattern: string, name: string): boolean {
	let inPattern = 0;
	let star = -1;
	let resume = 0;
	for (let inName = 0; inName < name.length;) {
		if (pattern[inPattern] === '*') {
			star = inPattern++;
			resume = inName;
		} else if (pattern[inPattern] === '?' || pattern[inPattern] === name[inName]) {
			inPattern++;
			inName++;
		} else if (star === -1) {
			return false;
		} else {
			inPattern = star + 1;
			inName = ++resume;
		}
	}
	return /^\**$/.test(pattern.slice(inPattern));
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
	private readonly byKey = new Map<string, string[]>();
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
			filed.push(glob);
			this.byKey.set(key, filed);
			this.keyLengths.add(key.length);
		}
	}

	matching(name: string): string[] {
		const keys = new Set([...this.keyLengths].flatMap((length) => piecesOf(name, length)));
		const globs = [...keys].flatMap((key) => this.byKey.get(key) ?? []);
		const matched = globs.filter((glob) => matchesGlob(glob, name));
		return this.names.has(name) ? [name, ...matched] : matched;
	}
}
