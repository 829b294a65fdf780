// Which tools a credential lets through: Allowed Tools, Blocked Tools, pasted lists and pins.
import { type PastedLimits, SERVER_SEPARATOR, invalid } from '../../settings';
import { Fault, shorten } from '../../util';
import { type PinReason, type Pins, parsePins } from './pins';
import { LINE_BREAK, ToolList, type ToolNames } from './toolList';

interface PastedRule {
	key: string;
	list: ToolList;
	reason: 'blocked' | 'not allowed';
}

export interface Policy {
	/** Undefined where every tool is allowed. */
	allowed?: ToolList;
	blocked: ToolList;
	/** The same without its comments and its heading. Each name in it must be a tool's. */
	blockedNames: ToolList;
	/** By server name. */
	pasted: Map<string, PastedRule[]>;
	pins?: Pins;
}

export type Reason = 'blocked' | 'not allowed' | PinReason;

const COMMENT = /(?<!\S)(?:#|\/\/).*/g;
const BOLD = /\*\*([^*\n]+)\*\*/g;
/** The key of a list that was copied from a client's settings. */
const JSON_KEY = /^(\s*)"(?:(?:enabled|included?|allowed)_?)?tools"\s*:/i;
const ANY_JSON_KEY = /^(\s*)"\w+"\s*:(?=\s*\[)/;
/** A colon that is not inside a name, as in `write_file: no` or `"disabledTools":[`. */
const LABEL = /：|["'`]:|:(?![\p{L}\p{N}_*?])/u;

function notAList(problem: string): Fault {
	return invalid(
		`Allowed Tools ${problem}, so no tool is allowed. List only the names of the tools to allow, separated by commas or lines, as in: read_file, list_*. Put the others in Blocked Tools, and # before a comment.`,
	);
}

function notAName(line: number, text: string): Fault {
	return notAList(`has "${shorten(text.trim(), 200)}" in line ${line}, which is not a tool's name`);
}

function namesIn(text: string, key: RegExp): string {
	return text.replace(key, '$1').replace(COMMENT, '').replace(BOLD, '$1');
}

/** Holds only names and comments, as a word too many would allow a tool. */
function allowedList(text: string, serverNames: string[]): ToolList {
	const names = namesIn(text, JSON_KEY);
	for (const [at, line] of names.split(LINE_BREAK).entries())
		if (LABEL.test(line)) throw notAName(at + 1, line);
	const list = new ToolList(names, 'grants', serverNames);
	const exception = list.entries.find(({ whole }) => /^[!-]./.test(whole));
	if (exception) throw notAName(exception.line, exception.whole);
	if (list.entries.length > 0) return list;
	throw notAList(`has "${shorten(text.trim(), 200)}" from line 1 on, which names no tool`);
}

function pastedRules({ allowed, blocked }: PastedLimits): PastedRule[] {
	const rules = (lists: typeof allowed, reason: PastedRule['reason']): PastedRule[] =>
		lists.map(({ key, names }) => {
			const list = new ToolList(names.join('\n'), reason === 'blocked' ? 'restricts' : 'grants');
			return { key, list, reason };
		});
	return [...rules(blocked, 'blocked'), ...rules(allowed, 'not allowed')];
}

export function parsePolicy(
	allowedTools: string,
	blockedTools: string,
	pinnedTools: string,
	serverNames: string[] = [],
	pasted = new Map<string, PastedLimits>(),
): Policy {
	return {
		allowed: allowedTools.trim() === '' ? undefined : allowedList(allowedTools, serverNames),
		blocked: new ToolList(blockedTools, 'restricts', serverNames),
		blockedNames: new ToolList(namesIn(blockedTools, ANY_JSON_KEY), 'restricts', serverNames),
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

/** An entry that may be prose must match a tool, or "*, except write" would allow what it rules out. */
export function assertNoProse({ allowed }: Policy, tools: ToolNames[]): void {
	const doubtful = allowed?.entries.filter(({ mayBeProse }) => mayBeProse) ?? [];
	const unmatched = new Set(doubtful.length > 0 ? allowed?.unmatchedAmong(tools) : []);
	const prose = doubtful.find(({ words }) => unmatched.has(words[0]));
	if (prose) throw notAName(prose.line, prose.whole);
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
