const DECIMAL = /^([+-]?)(\d{0,400})(?:\.(\d{0,400}))?(?:e([+-]?\d{1,3}))?$/i;

/** `digits` times ten to the `exponent`. Ids and amounts can be longer than a double holds. */
export interface Decimal {
	digits: bigint;
	exponent: number;
}

export function parseDecimal(text: string): Decimal | undefined {
	const [, sign, whole = '', fraction = '', exponent = '0'] = DECIMAL.exec(text) ?? [];
	if (whole + fraction === '') return undefined;
	return { digits: BigInt(sign + whole + fraction), exponent: Number(exponent) - fraction.length };
}

/** Negative where `a` is less, positive where it is more. */
export function compareDecimals(a: Decimal, b: Decimal): number {
	const least = Math.min(a.exponent, b.exponent);
	const scaled = ({ digits, exponent }: Decimal): bigint =>
		digits * 10n ** BigInt(exponent - least);
	return Math.sign(Number(scaled(a) - scaled(b)));
}

/** The same text for all spellings of one number. */
export function decimalKey({ digits, exponent }: Decimal): string {
	const text = String(digits);
	const significant = text.replace(/0+$/, '');
	return digits === 0n ? '0' : `${significant}e${exponent + text.length - significant.length}`;
}
