// What can be told of the limits only beside the tools that the servers list.
import { Fault, shorten } from '../../util';
import { nearestNames } from '../catalogue/tool';
import type { ClientSettings } from '../settings';
import { type RuledTool, misfitOf } from './argumentRule';
import { type Policy, assertNoProse, serverIn } from './policy';
import { type ToolList, type ToolNames, isGlob } from './toolList';

/** Each entry that gets a hint is compared with every tool's name. */
const HINT_COMPARISONS = 10_000;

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

function unmatchedInPasted({ pasted }: Policy, tools: ToolNames[]): string[] {
	return [...pasted].flatMap(([server, rules]) => {
		const own = tools
			.filter((names) => serverIn(names) === server)
			.map((names) => ({ own: names.own, offered: names.own }));
		return rules.flatMap(({ key, list }) =>
			describeUnmatched(`"${key}" for "${server}" in Configuration`, list, own),
		);
	});
}

/** Throws where the limits cannot be meant as they read. `tools` are those of all servers. */
export function assertLimitsFit({ policy, fixed }: ClientSettings, tools: RuledTool[]): void {
	const names = tools.map((tool) => tool.names);
	assertNoProse(policy, names);
	const { allowed } = policy;
	if (allowed?.entries.length && names.length > 0 && !names.some((one) => allowed.has(one))) {
		const [detail = ''] = describeUnmatched('it', allowed, names);
		throw new Fault(
			'invalid-settings',
			`Allowed Tools in the credential allows none of the server's tools. ${detail}`.trimEnd(),
		);
	}
	// A misspelt entry would leave the parameter to the model.
	for (const rule of fixed) {
		const misfit = misfitOf(rule, tools);
		if (misfit) throw new Fault('invalid-settings', `Fixed Arguments: ${misfit}`);
	}
}

/** What keeps the limits from doing all that they seem to. */
export function limitWarnings({ policy, limits }: ClientSettings, tools: RuledTool[]): string[] {
	const names = tools.map((tool) => tool.names);
	return [
		...describeUnmatched('Blocked Tools', policy.blocked, names),
		...describeUnmatched('Allowed Tools', policy.allowed, names),
		...unmatchedInPasted(policy, names),
		...limits
			.flatMap((limit) => misfitOf(limit, tools) ?? [])
			.map((misfit) => `Argument Limits: ${misfit}`),
	];
}
