// The JSON that a box for a list or an object starts with, so that its shape can be seen.
import { type ResolvedSchema, describeType } from '../../mcp';
import { isObject, shorten } from '../../util';
import { encodeText, inert } from './inertText';
import { entriesOf, kindsOf, membersOf } from './parameters';

const MAX_MEMBERS = 30;
const MAX_DEPTH = 4;
const BLANK_LENGTH = 60;
const BLANK = /^‹[^‹›]*›$/;

function blankFor(readings: readonly ResolvedSchema[], isOptional: boolean): string {
	const takes = kindsOf(readings).length > 3 ? 'any value' : describeType(readings);
	const words = shorten(inert(takes).replace(/["{}‹›]/g, ''), BLANK_LENGTH);
	return `‹${words}${isOptional ? ', optional' : ''}›`;
}

/** Undefined where the schema says nothing of what is inside. */
export function outlineOf(readings: readonly ResolvedSchema[]): string | undefined {
	let room = MAX_MEMBERS;
	const draw = (cases: readonly ResolvedSchema[], depth: number, isOptional: boolean): unknown => {
		const kind = depth < MAX_DEPTH ? kindsOf(cases).join() : '';
		if (kind === 'array') return [draw(entriesOf(cases), depth + 1, isOptional)];
		const members = (kind === 'object' ? membersOf(cases) : [])
			.filter(({ name }) => encodeText(name) === name)
			.slice(0, room);
		room -= members.length;
		if (members.length === 0) return blankFor(cases, isOptional);
		return Object.fromEntries(
			members.map((member) => [member.name, draw(member.readings, depth + 1, !member.required)]),
		);
	};
	const outline = draw(readings, 0, false);
	return typeof outline === 'string' ? undefined : JSON.stringify(outline, null, 2);
}

/** The value without the blanks that were left in it, nor what held nothing but blanks. */
export function withoutBlanks(value: unknown): unknown {
	if (typeof value === 'string') return BLANK.test(value) ? undefined : value;
	if (!Array.isArray(value) && !isObject(value)) return value;
	const members = Object.entries(value);
	const kept = members
		.map(([key, member]): [string, unknown] => [key, withoutBlanks(member)])
		.filter(([, member]) => member !== undefined);
	if (kept.length === 0 && members.length > 0) return undefined;
	return Array.isArray(value) ? kept.map(([, member]) => member) : Object.fromEntries(kept);
}
