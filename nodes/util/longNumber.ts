const BRAND = Symbol.for('n8n-nodes-mcp-toolkit.longNumber');
const LONG_DIGITS = /^-?[1-9]\d{15,}$/;

/** Whether the text spells a whole number that JavaScript would write back with other digits. */
export function isLongNumber(text: string): boolean {
	return LONG_DIGITS.test(text) && String(Number(text)) !== text;
}

/** A whole number too long for a double. It is a number on the wire, and text in any other JSON. */
export class LongNumber {
	private constructor(readonly digits: string) {}

	static from(text: string): LongNumber | undefined {
		return isLongNumber(text) ? new LongNumber(text) : undefined;
	}

	/** Pooled connections outlive a reload of this package, and so does their copy of this class. */
	static [Symbol.hasInstance](value: unknown): value is LongNumber {
		return typeof value === 'object' && value !== null && BRAND in value;
	}

	get [BRAND](): true {
		return true;
	}

	toJSON(): string {
		return this.digits;
	}

	toString(): string {
		return this.digits;
	}
}
