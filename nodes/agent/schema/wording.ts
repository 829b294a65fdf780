import { isObject, shorten } from '../../util';
import type { Shape } from './shape';

const MAX_QUOTED = 2000;
const MAX_QUOTED_DEPTH = 12;

const LABELS = new Map([
	['default', 'Default'],
	['format', 'Format'],
	['pattern', 'Must match the pattern'],
	['exclusiveMinimum', 'Greater than'],
	['exclusiveMaximum', 'Less than'],
	['multipleOf', 'A multiple of'],
	['example', 'Example'],
	['examples', 'Examples'],
	['not', 'Must not match'],
]);

/** Keywords that say nothing about which values are right. */
const BOOKKEEPING =
	/^(?:\$|x-|definitions$|id$|title$|description$|markdownDescription$|nullable$|discriminator$)/;

/** A sentence for a keyword that some provider refuses or that Zod cannot carry. */
export function noteOn(keyword: string, value: unknown): string[] {
	if (BOOKKEEPING.test(keyword) || value === undefined) return [];
	if (value === false && keyword !== 'default') return [];
	// Draft 4 sets a flag beside the bound.
	if (value === true && keyword === 'exclusiveMinimum') return ['Not the minimum itself'];
	if (value === true && keyword === 'exclusiveMaximum') return ['Not the maximum itself'];
	const text = keyword === 'pattern' && typeof value === 'string' ? clip(value) : quote(value);
	return [`${LABELS.get(keyword) ?? clip(keyword)}: ${text}`];
}

/** The value as JSON, cut short where it is very long or deep. */
export function quote(value: unknown): string {
	let room = MAX_QUOTED;
	const list = <T>(members: readonly T[], print: (member: T) => string): string => {
		const printed: string[] = [];
		for (const member of members) {
			if (room-- <= 0) return [...printed, '…'].join(',');
			printed.push(print(member));
		}
		return printed.join(',');
	};
	const print = (part: unknown, depth: number): string => {
		if (depth > MAX_QUOTED_DEPTH) return '…';
		if (Array.isArray(part)) return `[${list(part, (item) => print(item, depth + 1))}]`;
		if (isObject(part))
			return `{${list(Object.keys(part), (key) => `${print(key, depth)}:${print(part[key], depth + 1)}`)}}`;
		const text = typeof part === 'string' ? JSON.stringify(clip(part)) : String(part);
		room -= text.length;
		return text;
	};
	return print(value, 0);
}

export function clip(text: string, length = MAX_QUOTED): string {
	return shorten(text, length);
}

/** A shape in one line, such as `{id: integer, tags?: array of string}`. */
export function outline(shape: Shape): string {
	const remarks = [shape.description, ...boundsOf(shape), ...shape.notes].filter(Boolean);
	return clip(remarks.length > 0 ? `${typeText(shape)} (${remarks.join('; ')})` : typeText(shape));
}

function typeText(shape: Shape): string {
	if (shape.values) return shape.values.map(quote).join(' | ');
	if (shape.items) return `array of ${outline(shape.items)}`;
	if (!shape.properties?.size) return shape.type === 'any' ? 'any JSON value' : shape.type;
	const members = [...shape.properties].map(
		([name, member]) => `${name}${shape.required?.has(name) ? '' : '?'}: ${outline(member)}`,
	);
	return `{${members.join(', ')}}`;
}

export function boundsOf({ type, min, max }: Shape): string[] {
	const unit = type === 'string' ? ' characters' : type === 'array' ? ' items' : '';
	return [
		...(min === undefined ? [] : [`at least ${min}${unit}`]),
		...(max === undefined ? [] : [`at most ${max}${unit}`]),
	];
}
