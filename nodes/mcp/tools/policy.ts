import { Fault } from '../fault';
import { shorten } from '../text';
import { type Pins, encodePinName, fingerprint, parsePins } from './pins';
import type { Tool } from './tool';

export const SERVER_SEPARATOR = '__';

export interface Policy {
	/** Undefined where every tool is allowed. */
	allowed?: string[];
	blocked: string[];
	pins?: Pins;
}

/** The names that a tool goes by. */
export interface ToolNames {
	/** As its server calls it. */
	own: string;
	/** As users and models call it: with its server in front where there are several. */
	offered: string;
	/** With its server in front, for any server of a pasted configuration. */
	qualified?: string;
}

export type Reason = 'blocked' | 'not allowed' | 'new' | 'changed';

/** A pattern with a space may be one name or several, so it counts as both. */
function parsePatterns(text: string): string[] {
	return text
		.toLowerCase()
		.split(/[,;\r\n]+/)
		.map((entry) =>
			entry
				.replace(/["'`“”‘’[\]]/g, '')
				.replace(/^\s*[-•]\s+/, '')
				.trim(),
		)
		.flatMap((entry) => (/\s/.test(entry) ? [entry, ...entry.split(/\s+/)] : [entry]))
		.filter((entry) => entry !== '');
}

export function parsePolicy(
	allowedTools: string,
	blockedTools: string,
	pinnedTools: string,
): Policy {
	return {
		// A Markdown bullet must not read as the pattern that allows everything.
		allowed:
			allowedTools.trim() === ''
				? undefined
				: parsePatterns(allowedTools.replace(/^[ \t]*\*[ \t]+(?=\S)/gm, '')),
		blocked: parsePatterns(blockedTools.replace(/^[ \t]*\*[ \t]+(?=\S)/gm, '')),
		pins: parsePins(pinnedTools),
	};
}

/** `*` is any text and `?` any character. No regular expression, as the server chooses the name. */
function matchesGlob(pattern: string, name: string): boolean {
	let inPattern = 0;
	let star = -1;
	let resume = 0;
	for (let inName = 0; inName < name.length;) {
		if (pattern[inPattern] === '*') {
			star = inPattern++;
			resume = inName;
		} else if (pattern[inPattern] === '?' || pattern[inPattern] === name[inName]) {
			inPattern++;
			inName++;
		} else if (star === -1) {
			return false;
		} else {
			inPattern = star + 1;
			inName = ++resume;
		}
	}
	return /^\**$/.test(pattern.slice(inPattern));
}

export function reasonByName(policy: Policy, names: ToolNames): Reason | undefined {
	const own = names.own.toLowerCase();
	const qualified = names.qualified?.toLowerCase() ?? own;
	if (
		policy.blocked.some((pattern) => matchesGlob(pattern, own) || matchesGlob(pattern, qualified))
	) {
		return 'blocked';
	}
	// Among several servers, none may pass for another by putting its prefix in a tool's name.
	const allows = (pattern: string): boolean =>
		pattern.includes(SERVER_SEPARATOR)
			? matchesGlob(pattern, qualified) ||
				(names.offered === names.own && matchesGlob(pattern, own))
			: matchesGlob(pattern, own);
	return policy.allowed && !policy.allowed.some(allows) ? 'not allowed' : undefined;
}

export function reasonByPin({ pins }: Policy, offeredName: string, tool: Tool): Reason | undefined {
	if (!pins) return undefined;
	const pinned = pins.get(encodePinName(offeredName));
	if (!pinned) return 'new';
	return pinned.has(fingerprint(tool)) ? undefined : 'changed';
}

export function withheldFault(offeredName: string, reason: Reason): Fault {
	const review =
		'To review it, run Inspect Server and paste its pinnedTools into Pinned Tools in the credential.';
	const explanation = {
		blocked: "is blocked by the credential's Blocked Tools, and was not run.",
		'not allowed': "is not among the credential's Allowed Tools, and was not run.",
		new: `is new since the credential's tools were pinned, and was not run. ${review}`,
		changed: `has changed since it was pinned, and was not run. ${review}`,
	}[reason];
	return new Fault('tool-withheld', `The tool "${shorten(offeredName, 200)}" ${explanation}`);
}
