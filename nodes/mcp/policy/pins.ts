import { createHash } from 'node:crypto';
import { invalid } from '../../settings';
import { canonicalJson } from '../../util';
import type { Tool } from '../catalogue/tool';

/** Each is hashed on its own, so that a reviewer can be told which one changed. */
const PARTS = ['title', 'description', 'inputSchema', 'outputSchema', 'annotations'] as const;
const ABSENT = '0';

/** `v1:<name>:<hash>.<hash>.<hash>.<hash>.<hash>`. One word, so that it survives any field. */
const PIN = /^v1:[\w.%-]+:(?:(?:0|[\w-]{43})\.){4}(?:0|[\w-]{43})$/;

const INSTRUCTIONS_PIN = /^v2:instructions:[\w-]{43}$/;

/** The pins of a server without tools, as empty text would switch pinning off. */
const NOTHING_PINNED = 'v1:none';

export interface Pins {
	/** As they are written. */
	all: Set<string>;
	/** The encoded names of the reviewed tools. */
	names: Set<string>;
	/** Set where the text cannot be read. Nothing is pinned then. */
	problem?: string;
}

function hashOf(part: unknown): string {
	if (part === undefined) return ABSENT;
	return createHash('sha256').update(canonicalJson(part)).digest('base64url');
}

export function fingerprint(tool: Tool): string {
	return PARTS.map((part) => hashOf(tool[part])).join('.');
}

/** Anything but letters, digits, `_`, `.` and `-` becomes `%` and four hex digits. */
function encodeName(name: string): string {
	return name.replace(/[^\w.-]/g, (unit) => `%${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function formatPin(offeredName: string, tool: Tool): string {
	return `v1:${encodeName(offeredName)}:${fingerprint(tool)}`;
}

/** @param server Its name among several, so that one server's pin does not cover another's text. */
export function formatInstructionsPin(server: string | undefined, text: string): string {
	return `v2:instructions:${hashOf([server, text])}`;
}

export function joinPins(pins: string[]): string {
	return pins.join(' ') || NOTHING_PINNED;
}

export type PinReason = 'new' | 'changed';

export function reasonByPin(pins: Pins, offeredName: string, tool: Tool): PinReason | undefined {
	if (pins.problem) throw invalid(pins.problem);
	if (!pins.names.has(encodeName(offeredName))) return 'new';
	return pins.all.has(formatPin(offeredName, tool)) ? undefined : 'changed';
}

/** Where the tool differs from the nearest pin of its name. */
export function changedParts(pins: Pins, offeredName: string, tool: Tool): string[] {
	const now = fingerprint(tool).split('.');
	const start = `v1:${encodeName(offeredName)}:`;
	const differences = [...pins.all]
		.filter((pin) => pin.startsWith(start))
		.map((pin) => pin.slice(start.length).split('.'))
		.map((then) => PARTS.filter((_part, index) => then[index] !== now[index]));
	return differences.sort((a, b) => a.length - b.length)[0] ?? [];
}

/** Undefined only for blank text: text that cannot be read never means "no pins". */
export function parsePins(text: string): Pins | undefined {
	if (text.trim() === '') return undefined;
	const list = text.replace(/^[\s{["]*pinnedTools"?\s*:?/, '');
	const words: string[] = list.match(/[^\s\p{Cf},;"'`“”[\]{}]+/gu) ?? [];
	const unreadable = words.findIndex(
		(word) => !PIN.test(word) && !INSTRUCTIONS_PIN.test(word) && word !== NOTHING_PINNED,
	);
	if (unreadable !== -1) {
		const problem = `Entry ${unreadable + 1} of the credential's Pinned Tools cannot be read, so no tool is offered. Run Inspect Server, and paste the whole of its pinnedTools there.`;
		return { all: new Set(), names: new Set(), problem };
	}
	const names = words.filter((word) => PIN.test(word)).map((pin) => pin.split(':')[1]);
	return { all: new Set(words), names: new Set(names) };
}
