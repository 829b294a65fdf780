import { createHash } from 'node:crypto';
import { canonicalJson } from '../../util';
import type { Tool } from '../catalogue/tool';

/** Each is hashed on its own, so that a reviewer can be told which one changed. */
const PARTS = ['title', 'description', 'inputSchema', 'outputSchema', 'annotations'] as const;
const ABSENT = '0';

/** `v1:<name>:<hash>.<hash>.<hash>.<hash>.<hash>`. One word, so that it survives any field. */
const PIN = /^v1:([\w.%-]+):((?:(?:0|[\w-]{43})\.){4}(?:0|[\w-]{43}))$/;

const INSTRUCTIONS_PIN = /^v2:instructions:[\w-]{43}$/;

/** The pins of a server without tools, as empty text would switch pinning off. */
const NOTHING_PINNED = 'v1:none';

export interface Pins {
	/** Each encoded name, with the fingerprint of each reviewed tool of that name. */
	byName: Map<string, Set<string>>;
	/** The pins of reviewed instructions, as they are written. */
	instructions?: Set<string>;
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

export function pinnedFingerprints(pins: Pins, offeredName: string): Set<string> | undefined {
	return pins.byName.get(encodeName(offeredName));
}

/** Where the tool differs from the nearest pin of its name. */
export function changedParts(pins: Pins, offeredName: string, tool: Tool): string[] {
	const now = fingerprint(tool).split('.');
	const differences = [...(pinnedFingerprints(pins, offeredName) ?? [])]
		.map((pinned) => pinned.split('.'))
		.map((then) => PARTS.filter((_part, index) => then[index] !== now[index]));
	return differences.sort((a, b) => a.length - b.length)[0] ?? [];
}

/** Undefined only for blank text: text that cannot be read never means "no pins". */
export function parsePins(text: string): Pins | undefined {
	if (text.trim() === '') return undefined;
	const byName: Pins['byName'] = new Map();
	const instructions = new Set<string>();
	const list = text.replace(/^[\s{["]*pinnedTools"?\s*:?/, '');
	for (const [index, word] of (list.match(/[^\s\p{Cf},;"'`“”[\]{}]+/gu) ?? []).entries()) {
		if (word === NOTHING_PINNED) continue;
		if (INSTRUCTIONS_PIN.test(word)) {
			instructions.add(word);
			continue;
		}
		const [, name, hashes] = PIN.exec(word) ?? [];
		if (name === undefined) {
			return {
				byName: new Map(),
				problem: `Entry ${index + 1} of the credential's Pinned Tools cannot be read, so no tool is offered. Run Inspect Server, and paste the whole of its pinnedTools there.`,
			};
		}
		byName.set(name, (byName.get(name) ?? new Set<string>()).add(hashes));
	}
	return { byName, instructions };
}
