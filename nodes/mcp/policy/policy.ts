import { Fault } from '../fault';
import { shorten } from '../text';
import { type Pins, fingerprint, parsePins, pinnedFingerprints } from './pins';
import type { Tool } from '../catalogue/tool';

export const SERVER_SEPARATOR = '__';

export interface Policy {
	/** Undefined where every tool is allowed. */
	allowed?: string[];
	blocked: string[];
	pins?: Pins;
	serverNames: string[];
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

/** What pasting adds to a name. Names lose it too, so that one which has it can still be blocked. */
const PASTED_NOISE = /["'`“”‘’[\]\\\p{Default_Ignorable_Code_Point}]/gu;

function fold(text: string): string {
	return text.replace(PASTED_NOISE, '').toLowerCase();
}

/** An entry with a space may be one name or several, and a closing mark may be part of a name. */
function readingsOf(entry: string, serverNames: string[]): string[] {
	const prefix = serverNames
		.map((name) => fold(name) + SERVER_SEPARATOR)
		.find((candidate) => entry.startsWith(candidate));
	// The spaces in a server's name separate nothing.
	const [first, ...others] = entry.slice(prefix?.length).split(/\s+/);
	const words = [(prefix ?? '') + first, ...others].map((word) =>
		word.replace(/(?:\(\))?[.:]?$/, ''),
	);
	// "Get *" must not read as the pattern that matches everything.
	return [...new Set([entry, ...words.filter((word) => /[^*?]/.test(word))])];
}

/** The entries of a list as typed, without their bullets. */
function entriesOf(text: string): string[] {
	const entries = fold(text)
		.split(/[,;|，、\r\n]/)
		.map((entry) => entry.trim());
	// In a Markdown list, a lone star is an empty bullet and not the pattern for everything.
	const blank = entries.some((entry) => /^\*\s/.test(entry)) ? ['', '*'] : [''];
	return entries
		.filter((entry) => !blank.includes(entry))
		.map((entry) => entry.replace(/^(?:[-*]\s+|•\s*)/, ''));
}

/** A comment, or the description after a name that was copied from a README. */
const REMARK = /(?:(?<!\S)(?:#|\/\/)|(?<!["']):[ \t]|(?<=\S) [-–—] ).*/g;
const BOLD = /\*\*([^*\n]+)\*\*/g;
const EXCEPTION = /(?:^|[\s,;])(?:[!-]\w|!\*|except\s|but\s)|^not\s/i;

/** A word too many is harmless in Blocked Tools, but here it would allow a tool. */
function allowedEntriesOf(text: string): string[] {
	const names = text.replace(REMARK, '').replace(BOLD, '$1');
	if (!EXCEPTION.test(names.trim())) return entriesOf(names);
	throw new Fault(
		'invalid-settings',
		'Allowed Tools cannot hold an exception, such as "!name", "-name" or "except name". List only the tools to allow there, and put the others in Blocked Tools.',
	);
}

export function parsePolicy(
	allowedTools: string,
	blockedTools: string,
	pinnedTools: string,
	serverNames: string[] = [],
): Policy {
	const patternsOf = (entries: string[]): string[] =>
		entries.flatMap((entry) => readingsOf(entry, serverNames));
	return {
		allowed: allowedTools.trim() === '' ? undefined : patternsOf(allowedEntriesOf(allowedTools)),
		blocked: patternsOf(entriesOf(blockedTools)),
		pins: parsePins(pinnedTools),
		serverNames,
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

function folded({ own, offered, qualified = own }: ToolNames): Required<ToolNames> {
	return { own: fold(own), offered: fold(offered), qualified: fold(qualified) };
}

function blocks(pattern: string, { own, offered, qualified }: Required<ToolNames>): boolean {
	// `*file*` is not about a lone server's name, which nobody sees in its tools' names.
	const prefixed = pattern.includes(SERVER_SEPARATOR) ? qualified : offered;
	return matchesGlob(pattern, own) || matchesGlob(pattern, prefixed);
}

/** Among several servers, none may pass for another by putting its prefix in a tool's name. */
function allows(pattern: string, { own, offered, qualified }: Required<ToolNames>): boolean {
	if (!pattern.includes(SERVER_SEPARATOR)) return matchesGlob(pattern, own);
	return matchesGlob(pattern, qualified) || matchesGlob(pattern, offered);
}

/** Goes by the name alone, so a refusal does not tell whether such a tool exists. */
export function reasonByName({ allowed, blocked }: Policy, given: ToolNames): Reason | undefined {
	if (!allowed && blocked.length === 0) return undefined;
	const names = folded(given);
	if (blocked.some((pattern) => blocks(pattern, names))) return 'blocked';
	return allowed && !allowed.some((pattern) => allows(pattern, names)) ? 'not allowed' : undefined;
}

/** A misspelt entry of Blocked Tools blocks nothing, and nothing else would show it. */
export function unmatchedPatterns(
	{ allowed = [], blocked, serverNames }: Policy,
	tools: ToolNames[],
): { allowedTools: string[]; blockedTools: string[] } {
	const known = tools.map(folded);
	// An entry with several readings is reported by those.
	const isPlain = (pattern: string): boolean => readingsOf(pattern, serverNames).length === 1;
	const unmatched = (patterns: string[], matches: typeof allows): string[] =>
		patterns.filter(
			(pattern) => isPlain(pattern) && !known.some((names) => matches(pattern, names)),
		);
	return { allowedTools: unmatched(allowed, allows), blockedTools: unmatched(blocked, blocks) };
}

export function reasonByPin({ pins }: Policy, offeredName: string, tool: Tool): Reason | undefined {
	if (!pins) return undefined;
	if (pins.problem) throw new Fault('invalid-settings', pins.problem);
	const pinned = pinnedFingerprints(pins, offeredName);
	if (!pinned) return 'new';
	return pinned.has(fingerprint(tool)) ? undefined : 'changed';
}

export function withheldFault(offeredName: string, reason: Reason): Fault {
	const review =
		'To review it, run Inspect Server, and if you trust what it shows, paste its pinnedTools into Pinned Tools in the credential.';
	const explanation = {
		blocked: "is blocked by the credential's Blocked Tools, and was not run.",
		'not allowed': "is not among the credential's Allowed Tools, and was not run.",
		new: `is new since the credential's tools were pinned, and was not run. ${review}`,
		changed: `has changed since it was pinned, and was not run. ${review}`,
	}[reason];
	return new Fault('tool-withheld', `The tool "${shorten(offeredName, 200)}" ${explanation}`);
}
