// A restriction that fits nothing refuses, as a server may rename its tools and parameters at any
// update. A pattern in a list of tools may match nothing, and a server that is down has no say.
import { SERVER_SEPARATOR, invalid } from '../../settings';
import { shorten } from '../../util';
import { nearestNames, suggestNames } from '../catalogue/tool';
import type { ClientSettings } from '../settings';
import { type ArgumentRule, type RuledTool, parameterPaths, pathsIn } from './argumentRule';
import { type Policy, assertNoProse, serverIn } from './policy';
import { type ToolList, type ToolNames, fold, isGlob } from './toolList';

/** Each entry that gets a hint is compared with every tool's name. */
const HINT_COMPARISONS = 10_000;
const MAX_TOLD = 5;
const ADVICE = {
	blocked: 'Correct or remove it in the credential, or put * after a name that may be absent.',
	excluded: 'Pick the tools again in this node, under All Except.',
	narrowed: "Correct it in this node's Tool Notes.",
};

interface Misfit {
	/** The tool's name or pattern that the entry has, where it has one. */
	names: string[];
	/** It is about a tool that was listed, so no other server can mend it. */
	isCertain?: boolean;
	/** Worded only when it is told, as finding the nearest names takes time. */
	describe(): string;
}

/** A tool gains or loses its server's prefix as servers are added or removed, and stays excluded. */
export function excludes(name: string, toolName: string): boolean {
	return (
		name === toolName ||
		toolName.endsWith(SERVER_SEPARATOR + name) ||
		name.endsWith(SERVER_SEPARATOR + toolName)
	);
}

function noSuchTools(label: string, names: string[], tools: ToolNames[], advice: string): Misfit[] {
	const describe = (name: string): string => {
		const known = tools.map(({ offered }) => offered);
		const nearest = suggestNames(name, known) || ' Inspect Server shows the names.';
		return `${label} fits no tool, as there is none named "${shorten(name, 200)}".${nearest} ${advice}`;
	};
	return names.map((name) => ({ names: [name], describe: () => describe(name) }));
}

function unknownNames(list: ToolList, tools: ToolNames[]): string[] {
	return list.unmatchedAmong(tools).filter((name) => !isGlob(name));
}

function ruleMisfits(
	list: string,
	place: string,
	rule: ArgumentRule,
	tools: RuledTool[],
): Misfit[] {
	const advice = `Correct or remove it in ${place}.`;
	const label = `${list}: the entry for "${shorten(rule.name, 200)}"`;
	const nameless = `${list}: an entry names no parameter. ${advice}`;
	if (rule.name === '') return [{ names: [], isCertain: true, describe: () => nameless }];
	const all = tools.map(({ names }) => names);
	const misfits = noSuchTools(label, unknownNames(rule.tools, all), all, advice);
	const meant = tools.filter((tool) => pathsIn(tool, rule).length > 0);
	const lacking = meant.filter((tool) => !pathsIn(tool, rule).some(({ fits }) => fits));
	const describe = (problem: string, among: RuledTool[]) => (): string => {
		const levels = rule.name.includes('.') ? 3 : 1;
		const paths = among.flatMap(({ schema }) => parameterPaths(schema, levels));
		return `${label} ${problem}.${suggestNames(rule.name, paths)} ${advice}`;
	};
	// A pattern may cover tools without the parameter. A tool that is named outright must have it.
	for (const tool of lacking.filter(({ names }) => !rule.tools.matching(names).every(isGlob))) {
		const problem = `does not fit, as the tool "${shorten(tool.names.offered, 200)}" has no parameter "${shorten(rule.name, 200)}"`;
		misfits.push({ names: [], isCertain: true, describe: describe(problem, [tool]) });
	}
	if (misfits.length > 0 || lacking.length < meant.length) return misfits;
	const names = rule.tools.entries.map(({ whole }) => whole);
	const problem =
		meant.length > 0 || names.length === 0
			? 'fits no tool, as none of its tools has a parameter of that name'
			: `fits no tool, as none matches "${shorten(names.join(', '), 200)}"`;
	return [{ names, describe: describe(problem, meant) }];
}

/** Each pasted list, with its own server's tools. A server that listed none cannot run a call. */
function pastedLists(
	{ pasted }: Policy,
	tools: ToolNames[],
): Array<{ label: string; list: ToolList; isBlocked: boolean; own: ToolNames[] }> {
	return [...pasted].flatMap(([server, rules]) => {
		const own = tools
			.filter((names) => serverIn(names) === server)
			.map((names) => ({ own: names.own, offered: names.own }));
		return (own.length > 0 ? rules : []).map(({ key, list, reason }) => {
			const label = `"${key}" for "${server}" in Configuration`;
			return { label, list, isBlocked: reason === 'blocked', own };
		});
	});
}

/** The entries, of all restrictions, that fit none of these tools. */
function misfitsAmong(client: ClientSettings, tools: RuledTool[]): Misfit[] {
	const { policy, limits, fixed, excluded = [], narrowed = [] } = client;
	const all = tools.map(({ names }) => names);
	const blocked = unknownNames(policy.blockedNames, all);
	const blockedAdvice = `${ADVICE.blocked} Put # before a comment.`;
	const pasted = pastedLists(policy, all)
		.filter(({ isBlocked }) => isBlocked)
		.flatMap(({ label, list, own }) =>
			noSuchTools(`An entry of ${label}`, unknownNames(list, own), own, ADVICE.blocked),
		);
	const notExcluded = excluded.filter((name) => !all.some((one) => excludes(name, one.offered)));
	const notNarrowed = narrowed.flatMap((list) => list.unmatchedAmong(all));
	return [
		...noSuchTools('An entry of Blocked Tools', blocked, all, blockedAdvice),
		...pasted.map((misfit) => ({ ...misfit, isCertain: true })),
		...noSuchTools('An entry of Excluded Tools', notExcluded, all, ADVICE.excluded),
		...noSuchTools('An entry of Fields to Keep', notNarrowed, all, ADVICE.narrowed),
		...limits.flatMap((rule) => ruleMisfits('Argument Limits', 'the credential', rule, tools)),
		...fixed.flatMap((rule) => ruleMisfits('Fixed Arguments', 'this node', rule, tools)),
	];
}

/** Whether each of the entry's names has one of these servers in front. */
function isFor({ names }: Misfit, servers: string[]): boolean {
	const isTheirs = (name: string): boolean =>
		servers.some((server) => fold(name).startsWith(fold(server) + SERVER_SEPARATOR));
	return names.length > 0 && names.every(isTheirs);
}

function assertNone(misfits: Misfit[]): void {
	if (misfits.length === 0) return;
	const lines = misfits.slice(0, MAX_TOLD).map((misfit) => misfit.describe());
	if (misfits.length > MAX_TOLD) lines.push(`${misfits.length - MAX_TOLD} more do not fit.`);
	throw invalid(`${lines.join('\n')}\nUntil then, no tool runs.`);
}

function describeUnmatched(
	label: string,
	list: ToolList | undefined,
	tools: ToolNames[],
): string[] {
	const patterns = list?.unmatchedAmong(tools) ?? [];
	const names = tools.map(({ offered }) => offered);
	const near = patterns
		.slice(0, Math.ceil(HINT_COMPARISONS / (names.length + 1)))
		.map((pattern) => nearestNames(pattern, names));
	// A glob that is like no name is a precaution against tools that the server may add.
	const mistaken = patterns.filter((pattern, at) => !isGlob(pattern) || near[at]?.length > 0);
	if (mistaken.length === 0) return [];
	const hints = [...new Set(near.flatMap((found) => found.slice(0, 2)))].join(', ');
	const advice = hints
		? `The nearest names are: ${shorten(hints, 1000)}.`
		: 'Inspect Server shows the names.';
	return [
		`These entries of ${label} match no tool: ${shorten(mistaken.join(', '), 1000)}. ${advice} Write a whole name, or put * for the rest of it.`,
	];
}

/** Throws where Allowed Tools cannot be meant as it reads. `tools` are those of all servers. */
function assertAllowsSome({ allowed }: Policy, tools: ToolNames[]): void {
	if (!allowed || tools.length === 0 || tools.some((one) => allowed.has(one))) return;
	const [detail = ''] = describeUnmatched('it', allowed, tools);
	throw invalid(
		`Allowed Tools in the credential allows none of the server's tools. ${detail}`.trimEnd(),
	);
}

/** The entries that refuse nothing by matching no tool, but look like slips. */
function limitWarnings(policy: Policy, tools: ToolNames[]): string[] {
	return [
		...describeUnmatched('Blocked Tools', policy.blockedNames, tools),
		...describeUnmatched('Allowed Tools', policy.allowed, tools),
		...pastedLists(policy, tools).flatMap(({ label, list, own }) =>
			describeUnmatched(label, list, own),
		),
	];
}

export interface Fit {
	/** Whether an entry fits none of the tools, but may fit one of the other servers. */
	isInDoubt: boolean;
	warnings: string[];
}

/** Throws where a restriction does not fit the tools, which are those of the servers `present`. */
export function checkFit(client: ClientSettings, tools: RuledTool[], present: string[]): Fit {
	const misfits = misfitsAmong(client, tools);
	const absent = client.servers.flatMap(({ name = '' }) => (present.includes(name) ? [] : name));
	if (absent.length > 0) {
		assertNone(misfits.filter((misfit) => misfit.isCertain ?? isFor(misfit, present)));
		return { isInDoubt: misfits.some((misfit) => !isFor(misfit, absent)), warnings: [] };
	}
	const all = tools.map(({ names }) => names);
	assertNoProse(client.policy, all);
	assertAllowsSome(client.policy, all);
	assertNone(misfits);
	return { isInDoubt: false, warnings: limitWarnings(client.policy, all) };
}
