import type { PastedLists } from '../../settings';
import { Fault, shorten } from '../../util';
import type { Tool } from '../catalogue/tool';
import { type Pins, fingerprint, parsePins, pinnedFingerprints } from './pins';
import { type ListEntry, SERVER_SEPARATOR, ToolList, type ToolNames } from './toolList';

export { SERVER_SEPARATOR, type ToolNames };

interface PastedRule {
	key: string;
	list: ToolList;
	reason: 'blocked' | 'not allowed';
}

export interface Policy {
	/** Undefined where every tool is allowed. */
	allowed?: ToolList;
	blocked: ToolList;
	/** By server name. */
	pasted: Map<string, PastedRule[]>;
	pins?: Pins;
}

export type Reason = 'blocked' | 'not allowed' | 'new' | 'changed';

/** A comment, or the description after a name that was copied from a README. */
const REMARK = /(?:(?<!\S)(?:#|\/\/)|(?<!["']):[ \t]|(?<=\S) [-–—] ).*/g;
const BOLD = /\*\*([^*\n]+)\*\*/g;
/** The key of a list that was copied from a client's settings. */
const JSON_KEY = /^\s*"(?:(?:enabled|included?|allowed)_?)?tools"\s*:/i;
const NEGATED_NAME = /(?:^|[\s,;])(?:[!-]\w|!\*)/;
const THE_FORM =
	'List only the tools to allow, with commas between them, as in: read_file, list_*. Put the others in Blocked Tools.';

/** A word too many is harmless in Blocked Tools, but here it would allow a tool. */
function allowedList(text: string, serverNames: string[]): ToolList {
	const names = text.replace(JSON_KEY, '').replace(REMARK, '').replace(BOLD, '$1');
	if (!NEGATED_NAME.test(names.trim())) return new ToolList(names, 'grants', serverNames);
	throw new Fault(
		'invalid-settings',
		`Allowed Tools cannot hold an exception, such as "!name" or "-name". ${THE_FORM}`,
	);
}

function pastedRules({ allowed, blocked }: PastedLists): PastedRule[] {
	return [
		...blocked.map(({ key, names }): PastedRule => ({
			key,
			list: new ToolList(names.join('\n'), 'restricts'),
			reason: 'blocked',
		})),
		...allowed.map(({ key, names }): PastedRule => ({
			key,
			list: new ToolList(names.join('\n'), 'grants'),
			reason: 'not allowed',
		})),
	];
}

export function parsePolicy(
	allowedTools: string,
	blockedTools: string,
	pinnedTools: string,
	serverNames: string[] = [],
	pasted = new Map<string, PastedLists>(),
): Policy {
	return {
		allowed: allowedTools.trim() === '' ? undefined : allowedList(allowedTools, serverNames),
		blocked: new ToolList(blockedTools, 'restricts', serverNames),
		pasted: new Map([...pasted].map(([server, lists]) => [server, pastedRules(lists)])),
		pins: parsePins(pinnedTools),
	};
}

export function serverIn({ own, qualified }: ToolNames): string | undefined {
	return qualified?.slice(0, -(SERVER_SEPARATOR + own).length);
}

function pastedRuleAgainst({ pasted }: Policy, names: ToolNames): PastedRule | undefined {
	const { own } = names;
	return pasted
		.get(serverIn(names) ?? '')
		?.find(({ list, reason }) => list.has({ own, offered: own }) === (reason === 'blocked'));
}

/** Goes by the name alone, so a refusal does not tell whether such a tool exists. */
export function reasonByName(policy: Policy, names: ToolNames): Reason | undefined {
	if (policy.blocked.has(names)) return 'blocked';
	if (policy.allowed && !policy.allowed.has(names)) return 'not allowed';
	return pastedRuleAgainst(policy, names)?.reason;
}

export function assertNameAllowed(policy: Policy, names: ToolNames): void {
	const rule = pastedRuleAgainst(policy, names);
	if (rule) {
		throw new Fault(
			'tool-withheld',
			`The tool "${shorten(names.offered, 200)}" is ruled out by "${rule.key}" in the credential's Configuration, and was not run.`,
		);
	}
	const reason = reasonByName(policy, names);
	if (reason) throw withheldFault(names.offered, reason);
}

/** No language has a word such as read_file or list*, so it is a name even if no tool bears it. */
const NO_WORD = /^(?=.*[^_]_+[^_]|[^*]+\*$)[\w.*?/-]+$/;

/**
 * The entries of Allowed Tools that only the server's tools can tell from a sentence: those in which
 * no comma parts a word from the next one.
 */
export function doubtfulEntries({ allowed }: Policy): ListEntry[] {
	return (allowed?.entries ?? [])
		.filter(
			({ words, runsOn }) => words.length > 1 || (runsOn && /^[\p{L}\p{M}]+$/u.test(words[0])),
		)
		.map((entry) => ({ ...entry, words: entry.words.filter((word) => !NO_WORD.test(word)) }))
		.filter(({ words }) => words.length > 0);
}

/** Words that stand together must each name a tool, or "never delete_file" would allow that tool. */
export function refuseSentences(policy: Policy, tools: ToolNames[]): void {
	const doubtful = doubtfulEntries(policy);
	if (!policy.allowed || doubtful.length === 0) return;
	const matched = policy.allowed.matchedAmong(tools);
	for (const { whole, words } of doubtful) {
		const stray = words.find((word) => /[^*?]/.test(word) && !matched.has(word));
		if (stray === undefined || matched.has(whole)) continue;
		throw new Fault(
			'invalid-settings',
			`Allowed Tools cannot hold an exception or a sentence, so no tool is allowed: in "${shorten(whole, 200)}", "${shorten(stray, 100)}" is not the name of a tool. ${THE_FORM}`,
		);
	}
}

/** A misspelt entry of Blocked Tools blocks nothing, and nothing else would show it. */
export function unmatchedPatterns(
	{ allowed, blocked }: Policy,
	tools: ToolNames[],
): { allowedTools: string[]; blockedTools: string[] } {
	return {
		allowedTools: allowed?.unmatchedAmong(tools) ?? [],
		blockedTools: blocked.unmatchedAmong(tools),
	};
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
