import { createHash } from 'node:crypto';
import { Fault } from '../fault';
import { canonicalJson } from '../json';
import type { Tool } from './tool';

/** `v1:<name>:<SHA-256>`. One word, so that it survives any field or clipboard. */
const PIN = /^v1:([^:]+):([0-9a-f]{64})$/i;

/** Each pinned name, with the fingerprint of each reviewed tool of that name. */
export type Pins = Map<string, Set<string>>;

const fingerprints = new WeakMap<Tool, string>();

export function fingerprint(tool: Tool): string {
	const { name, title, description, inputSchema, outputSchema, annotations } = tool;
	const known =
		fingerprints.get(tool) ??
		createHash('sha256')
			.update(canonicalJson({ name, title, description, inputSchema, outputSchema, annotations }))
			.digest('hex');
	fingerprints.set(tool, known);
	return known;
}

/** Anything but letters, digits, `_`, `.` and `-` becomes `%` and four hex digits. */
export function encodePinName(name: string): string {
	return name.replace(/[^\w.-]/g, (unit) => `%${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function formatPin(offeredName: string, tool: Tool): string {
	return `v1:${encodePinName(offeredName)}:${fingerprint(tool)}`;
}

/** Undefined where nothing is pinned. Text that cannot be read is an error, never "no pins". */
export function parsePins(text: string): Pins | undefined {
	if (text.trim() === '') return undefined;
	const pins: Pins = new Map();
	const words = text.replace(/^[\s{"]*pinnedTools"?\s*:?/, '').match(/[^\s,;"'`[\]{}]+/g) ?? [];
	words.forEach((word, index) => {
		const [, name, hash] = PIN.exec(word) ?? [];
		if (name === undefined) {
			throw new Fault(
				'invalid-settings',
				`Entry ${index + 1} of Pinned Tools cannot be read, so no tool is offered. Run Inspect Server with the field empty, and paste the whole of its pinnedTools.`,
			);
		}
		pins.set(name, (pins.get(name) ?? new Set<string>()).add(hash.toLowerCase()));
	});
	return pins;
}
