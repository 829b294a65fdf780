// Hides known secrets in a text, also where a server has escaped or encoded them.

/** A shorter secret is hidden only as a whole word, since it also turns up inside other words. */
export const LONG_SECRET = 8;
const PIECE_LENGTH = 128;
const ENTITIES: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot' };

/** A `setting` is a value that nothing marks as secret. As a word, it stays readable inside a longer name. */
export type Secret = string | { setting: string; isWord: boolean };

export function textOf(secret: Secret): string {
	return typeof secret === 'string' ? secret : secret.setting;
}

export function distinct<T extends Secret>(secrets: T[]): T[] {
	return [...new Set(secrets)].filter((secret) => textOf(secret).trim() !== '');
}

/** Gives a function that replaces each secret, also in its escaped and encoded forms, with `sign`. */
export function createMask(secrets: Secret[], sign = '***'): (text: string) => string {
	let sought: Array<{ secret: Secret; forms: string[] }> | undefined;
	return (text) => {
		sought ??= distinct(secrets).map((secret) => ({
			secret,
			forms: distinct(formsOf(textOf(secret)).flatMap(piecesOf)),
		}));
		const isCut = text.includes('…');
		const occurs = (form: string) => text.includes(isCut ? form.slice(0, LONG_SECRET) : form);
		if (!sought.some(({ forms }) => forms.some(occurs))) return text;
		// All are found before any is replaced, so that overlapping secrets leave no remainder.
		const hidden = new Uint8Array(text.length);
		for (const { secret, forms } of sought)
			for (const form of forms) {
				mark(text, secret, form, hidden);
				if (isCut) markCut(text, form, hidden);
			}
		let masked = '';
		let shown = 0;
		for (let start = hidden.indexOf(1); start !== -1; start = hidden.indexOf(1, shown)) {
			masked += text.slice(shown, start) + sign;
			const end = hidden.indexOf(0, start);
			shown = end === -1 ? text.length : end;
		}
		return masked + text.slice(shown);
	};
}

function formsOf(secret: string): string[] {
	const escape = (text: string): string => JSON.stringify(text).slice(1, -1);
	const toUnicode = (unit: string): string =>
		`\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
	const json = escape(secret);
	const html = secret.replace(/[&<>"]/g, (character) => `&${ENTITIES[character]};`);
	// Through a buffer, because the URI functions throw on half a surrogate pair.
	const wellFormed = Buffer.from(secret).toString();
	const inQuery = new URLSearchParams([['', secret]]).toString().slice(1);
	const encoded = [
		encodeURIComponent(wellFormed),
		encodeURI(wellFormed),
		inQuery,
		inQuery.replaceAll('+', '%20'),
	];
	return distinct([
		secret,
		json,
		escape(json),
		json.replaceAll('/', '\\/'),
		json.replace(/[^ -~]/g, toUnicode),
		json.replace(/[<>&]/g, toUnicode),
		...['&#39;', '&#x27;'].map((apostrophe) => html.replaceAll("'", apostrophe)),
		...encoded,
		...encoded.map((form) => form.replace(/%[\dA-F]{2}/g, (code) => code.toLowerCase())),
	]);
}

/** Short pieces keep the search quick, and still match where a long secret was cut off. */
function piecesOf(form: string): string[] {
	return Array.from({ length: Math.ceil(form.length / PIECE_LENGTH) }, (_, index) =>
		form.slice(0, (index + 1) * PIECE_LENGTH).slice(-PIECE_LENGTH),
	);
}

function mark(text: string, secret: Secret, form: string, hidden: Uint8Array): void {
	const wholeWord = textOf(secret).length < LONG_SECRET;
	for (let at = text.indexOf(form); at !== -1;) {
		const end = at + form.length;
		const isSpared = typeof secret !== 'string' && secret.isWord && isPartOfName(text, at, end);
		if (!isSpared && (!wholeWord || standsAlone(text, at, end))) hidden.fill(1, at, end);
		// The last overlapping match covers those between, which keeps a run such as "aaaa…" linear.
		const overlap = wholeWord ? at : text.lastIndexOf(form, end - 1);
		at = overlap > at ? overlap : text.indexOf(form, wholeWord ? at + 1 : end);
	}
}

/** A quotation may have been shortened before it was masked, in the middle of a secret. */
function markCut(text: string, form: string, hidden: Uint8Array): void {
	const start = form.slice(0, LONG_SECRET);
	for (let at = text.indexOf(start); at !== -1;) {
		const end = text.indexOf('…', at);
		if (end === -1) return;
		for (let from = Math.max(at, end - form.length); from <= end - LONG_SECRET; from++)
			if (form.startsWith(text.slice(from, end))) hidden.fill(1, from, end);
		at = text.indexOf(start, end + 1);
	}
}

function isPartOfName(text: string, start: number, end: number): boolean {
	return (
		/^[a-z]{2}[_-]$/.test(text.slice(Math.max(0, start - 3), start)) ||
		/^[_-][a-z]{2}$/.test(text.slice(end, end + 3))
	);
}

function standsAlone(text: string, start: number, end: number): boolean {
	const joins = (at: number): boolean =>
		at > 0 && /^[\p{Script=Latin}\d]{2}$/u.test(text.slice(at - 1, at + 1));
	// The last letter of \n, %20 or a colour code is not part of a word.
	const afterCode = /(?:\\[nrt]|\\u[\da-f]{4}|%[\da-f]{2}|\[[\d;]*m)$/i.test(
		text.slice(Math.max(0, start - 12), start),
	);
	return (afterCode || !joins(start)) && !joins(end);
}
