// A model whose provider allows one type in a place gives a number for a mixed one as text.
import { isObject, parseJson } from '../../util';
import type { Shape } from './shape';

export const SPELT_AS_TEXT =
	'Text that spells another accepted value is sent as that value. To keep it text, put double quotes around it';

/** Only the one exact spelling counts, so "007", "1.50" and a long ID stay text. */
function spelt(text: string, { scalars = [] }: Shape): number | boolean | undefined {
	if (/^(?:true|false)$/.test(text))
		return scalars.includes('boolean') ? text === 'true' : undefined;
	const number = Number(text);
	const isExact = String(number) === text && Math.abs(number) <= Number.MAX_SAFE_INTEGER;
	const isTaken =
		scalars.includes('number') || (scalars.includes('integer') && Number.isInteger(number));
	return isExact && isTaken ? number : undefined;
}

export function readSpelt(value: unknown, shape: Shape | undefined): unknown {
	if (shape?.items && Array.isArray(value))
		return value.map((item) => readSpelt(item, shape.items));
	if (shape?.properties && isObject(value)) {
		const members = Object.entries(value).map(([name, member]) => [
			name,
			readSpelt(member, shape.properties?.get(name)),
		]);
		return Object.fromEntries(members);
	}
	if (!shape?.scalars || typeof value !== 'string') return value;
	const quoted = value.startsWith('"') ? parseJson(value) : undefined;
	if (typeof quoted === 'string' && spelt(quoted, shape) !== undefined) return quoted;
	return spelt(value, shape) ?? value;
}
