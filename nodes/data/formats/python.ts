// Python's `repr` of lists and dicts, as its servers print rows: `[{'cost': Decimal('4.50')}]`.
// It also reads the JSON that Python writes, with Infinity and NaN. Nothing is evaluated.
import { Fault, LIMITS, asText, isLongNumber, tooManyValues } from '../../util';
import { valueOfCall } from './pythonCalls';

const TOKEN =
	/\s*([bu]?'[^'\\\n]*(?:\\.[^'\\\n]*)*'|[bu]?"[^"\\\n]*(?:\\.[^"\\\n]*)*"|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[-+]?\d+)?|-?[a-z_][\w.]*[(=]?|<[^<>\n]*>|\S|$)/iy;
const ESCAPE = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|(.))/g;
const ESCAPED: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' };
const WORDS = new Map<string, unknown>([
	...['True', 'true'].map((word) => [word, true] as const),
	...['False', 'false'].map((word) => [word, false] as const),
	...['None', 'null', 'nan', 'NaN', 'NaT', '<NA>'].map((word) => [word, null] as const),
	// An item is saved as JSON, which has no such number.
	...['inf', 'Infinity'].map((word) => [word, 'Infinity'] as const),
	...['-inf', '-Infinity'].map((word) => [word, '-Infinity'] as const),
]);

function unquoted(token: string): string {
	const body = token.slice(/^[bu]/.test(token) ? 2 : 1, -1);
	const text = body.replace(ESCAPE, (all, x?: string, u?: string, long?: string, other = '') => {
		if (!other) return String.fromCodePoint(parseInt(x ?? u ?? long ?? '', 16));
		return ESCAPED[other] ?? (`\\'"/`.includes(other) ? other : all);
	});
	return token.startsWith('b') ? Buffer.from(text, 'latin1').toString('base64') : text;
}

class Parser {
	private token = '';
	private start = 0;
	private end = 0;
	private values = 0;
	private containers = 0;
	private readonly zones = new Map<string, Intl.DateTimeFormat>();

	constructor(private readonly text: string) {
		this.next();
	}

	whole(): unknown {
		const value = this.value(0);
		this.expect('');
		return value;
	}

	private next(): string {
		const taken = this.token;
		TOKEN.lastIndex = this.end;
		this.token = TOKEN.exec(this.text)?.[1] ?? '';
		this.end = TOKEN.lastIndex;
		this.start = this.end - this.token.length;
		return taken;
	}

	private expect(token: string): void {
		if (this.next() !== token) throw new SyntaxError(`Expected ${token}`);
	}

	/** Reads entries up to the closing bracket, and gives the place after it. */
	private entries(closing: string, read: () => void): number {
		if (++this.containers > LIMITS.containers) throw tooManyValues();
		while (this.token !== closing) {
			read();
			if (this.token !== closing) this.expect(',');
		}
		const { end } = this;
		this.next();
		return end;
	}

	private value(depth: number): unknown {
		if (++this.values > LIMITS.values) throw tooManyValues();
		if (depth > LIMITS.nesting) throw new SyntaxError('Too deep');
		const { start } = this;
		const token = this.next();
		if (/^[bu]?['"]./s.test(token)) return unquoted(token);
		if (/^-?\d/.test(token)) return isLongNumber(token) ? token : Number(token);
		if (WORDS.has(token)) return WORDS.get(token);
		if (token === '{') return this.dictOrSet(depth + 1);
		if (token === '[' || token === '(') {
			const list: unknown[] = [];
			this.entries(token === '[' ? ']' : ')', () => list.push(this.value(depth + 1)));
			return list;
		}
		if (token.endsWith('(')) return this.call(token.slice(0, -1), start, depth + 1);
		// `<memory at 0x7f3a>` and `datetime.timezone.utc`
		if (/^<.+>$|^\w+\.[\w.]+$/.test(token)) return token;
		throw new SyntaxError('Expected a value');
	}

	private dictOrSet(depth: number): unknown {
		const pairs: Array<[string, unknown]> = [];
		const members: unknown[] = [];
		this.entries('}', () => {
			const first = this.value(depth);
			if (this.token !== ':') return void members.push(first);
			this.next();
			pairs.push([asText(first), this.value(depth)]);
		});
		if (members.length === 0) return Object.fromEntries(pairs);
		if (pairs.length > 0 || depth === 1) throw new SyntaxError('Expected a dict');
		return members;
	}

	/** An unknown class stays as it is written, so one odd cell does not cost the rows. */
	private call(name: string, start: number, depth: number): unknown {
		const args: unknown[] = [];
		const named = new Map<string, unknown>();
		const end = this.entries(')', () => {
			if (this.token.endsWith('=')) named.set(this.next().slice(0, -1), this.value(depth));
			else args.push(this.value(depth));
		});
		return valueOfCall(name, args, named, this.zones) ?? this.text.slice(start, end);
	}
}

/** Undefined where the text is no such literal. Throws a Fault where it holds too many values. */
export function parsePython(text: string): unknown {
	try {
		return new Parser(text).whole();
	} catch (error) {
		if (error instanceof Fault) throw error;
		return undefined;
	}
}
