// What Fixed Arguments and Argument Limits share: an entry names tools and one of their parameters.
import { type JsonObject, isObject, objectsIn, shorten } from '../../util';
import { nearestNames } from '../catalogue/tool';
import { type ParameterPath, findParameter, parameterPaths } from './parameterPath';
import { ToolList, type ToolNames, isGlob } from './toolList';

export interface ArgumentRule {
	/** Without entries, every tool. */
	tools: ToolList;
	name: string;
}

/** A tool, as far as a rule needs to know it. */
export interface RuledTool {
	names: ToolNames;
	schema: JsonObject;
}

/** The entries of an n8n list, each with its rule read. */
export function readRules(list: unknown, serverNames: string[]): Array<[ArgumentRule, JsonObject]> {
	const values = isObject(list) ? list.values : list;
	return objectsIn([values].flat()).map((entry) => {
		const tools = [entry.tools ?? ''].flat().join('\n');
		const name = String(entry.name ?? '').trim();
		return [{ tools: new ToolList(tools, 'restricts', serverNames), name }, entry];
	});
}

/** Where the rule's parameter lies in the tool, or undefined where the rule is about other tools. */
export function pathIn(
	{ names, schema }: RuledTool,
	{ tools, name }: ArgumentRule,
): ParameterPath | undefined {
	return tools.entries.length === 0 || tools.has(names) ? findParameter(schema, name) : undefined;
}

function nearest(name: string, names: string[]): string {
	const near = nearestNames(name, names);
	return near.length > 0 ? ` The nearest names are: ${near.join(', ')}.` : '';
}

/** Why the rule protects less than it seems to, if it does. */
export function misfitOf(rule: ArgumentRule, tools: RuledTool[]): string | undefined {
	const name = shorten(rule.name, 200);
	if (name === '') return 'an entry names no parameter. Choose one, or remove the entry.';
	const unknown = rule.tools
		.unmatchedAmong(tools.map(({ names }) => names))
		.find((pattern) => !isGlob(pattern));
	if (unknown !== undefined) {
		const names = tools.map(({ names: { offered } }) => offered);
		return `the entry for "${name}" fits no tool, as there is none named "${shorten(unknown, 200)}".${nearest(unknown, names)}`;
	}
	const meant = tools.flatMap((tool) => {
		const path = pathIn(tool, rule);
		return path ? [{ ...tool, isDeclared: path.isDeclared }] : [];
	});
	const hint = (among: RuledTool[]): string =>
		nearest(
			rule.name,
			among.flatMap(({ schema }) => parameterPaths(schema, rule.name.includes('.') ? 3 : 1)),
		);
	if (!meant.some(({ isDeclared }) => isDeclared))
		return `the entry for "${name}" fits no tool, as none of its tools has a parameter of that name.${hint(meant)}`;
	const lacking = meant.find(
		({ names, isDeclared }) => !isDeclared && !rule.tools.matching(names).every(isGlob),
	);
	return (
		lacking &&
		`the tool "${shorten(lacking.names.offered, 200)}" has no parameter "${name}".${hint([lacking])}`
	);
}
