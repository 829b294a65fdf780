// What Fixed Arguments and Argument Limits share: an entry names tools and one of their parameters,
// by a dotted path that leads through lists.
import { type JsonObject, isObject, objectsIn, shorten } from '../../util';
import { suggestNames } from '../catalogue/tool';
import { type ResolvedSchema, casesOf, readSchema } from '../schema/resolvedSchema';
import { ToolList, type ToolNames, isGlob } from './toolList';

const MAX_LISTS_IN_LISTS = 3;
const MAX_LISTED_PATHS = 1000;

/** The names that a value, or an entry of it, may have, each with the schemas of its own value. */
export function membersOf(schemas: readonly ResolvedSchema[]): Map<string, ResolvedSchema[]> {
	const members = new Map<string, ResolvedSchema[]>();
	let level = schemas;
	for (let lists = 0; level.length > 0 && lists <= MAX_LISTS_IN_LISTS; lists++) {
		const cases = [...new Set([...level, ...casesOf(level)])];
		for (const schema of cases) {
			for (const name of [...schema.properties.keys(), ...schema.required])
				members.set(name, [...new Set(members.get(name)).add(schema.property(name))]);
		}
		level = cases.flatMap((list) =>
			[...list.items.tuple, list.items.rest].filter(isObject).map((entry) => list.read([entry])),
		);
	}
	return members;
}

export interface Step {
	key: string;
	/** All names that the tool declares beside it. */
	declared: Set<string>;
}

export interface ParameterPath {
	steps: Step[];
	isDeclared: boolean;
}

/** A name that the tool declares with its dots, such as "filter.id", is one step. */
function findParameter(root: JsonObject, name: string): ParameterPath {
	const steps: Step[] = [];
	let schemas = [readSchema(root)];
	for (let rest = name.split('.'); rest.length > 0;) {
		const members = membersOf(schemas);
		let length = rest.length;
		while (length > 1 && !members.has(rest.slice(0, length).join('.'))) length--;
		const key = rest.slice(0, length).join('.');
		steps.push({ key, declared: new Set(members.keys()) });
		schemas = members.get(key) ?? [];
		rest = rest.slice(length);
	}
	return { steps, isDeclared: steps.every(({ key, declared }) => declared.has(key)) };
}

/** The paths of a tool's parameters, for a list to pick from. */
export function parameterPaths(root: JsonObject, levels: number): string[] {
	const paths = [...membersOf([readSchema(root)])];
	for (const [path, schemas] of paths) {
		if (paths.length > MAX_LISTED_PATHS) break;
		if (path.split('.').length >= levels) continue;
		for (const [name, inner] of membersOf(schemas)) paths.push([`${path}.${name}`, inner]);
	}
	return paths.map(([path]) => path);
}

function spelling(name: string): string {
	return name
		.normalize('NFKC')
		.toUpperCase()
		.replace(/[\s._-]/g, '');
}

/**
 * The undeclared keys that a server may take for the parameter: Go ignores letter case, and Python
 * servers often accept both customer_id and customerId.
 */
export function lookalikesIn(holder: JsonObject, steps: Step[]): string[] {
	const [{ key, declared }] = steps;
	const wanted = [key, steps.map((step) => step.key).join('.')].map(spelling);
	return Object.keys(holder).filter(
		(name) => name !== key && !declared.has(name) && wanted.includes(spelling(name)),
	);
}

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

/** Why the rule protects less than it seems to, if it does. */
export function misfitOf(rule: ArgumentRule, tools: RuledTool[]): string | undefined {
	const name = shorten(rule.name, 200);
	if (name === '') return 'an entry names no parameter. Choose one, or remove the entry.';
	const unknown = rule.tools
		.unmatchedAmong(tools.map(({ names }) => names))
		.find((pattern) => !isGlob(pattern));
	if (unknown !== undefined) {
		const names = tools.map(({ names: { offered } }) => offered);
		return `the entry for "${name}" fits no tool, as there is none named "${shorten(unknown, 200)}".${suggestNames(unknown, names)}`;
	}
	const meant = tools.filter((tool) => pathIn(tool, rule));
	const lacking = meant.filter((tool) => !pathIn(tool, rule)?.isDeclared);
	const levels = rule.name.includes('.') ? 3 : 1;
	const pathsOf = ({ schema }: RuledTool): string[] => parameterPaths(schema, levels);
	if (lacking.length === meant.length)
		return `the entry for "${name}" fits no tool, as none of its tools has a parameter of that name.${suggestNames(rule.name, meant.flatMap(pathsOf))}`;
	// A glob may cover tools without the parameter. A tool that is named outright must have it.
	const named = lacking.find(({ names }) => !rule.tools.matching(names).every(isGlob));
	if (!named) return undefined;
	return `the tool "${shorten(named.names.offered, 200)}" has no parameter "${name}".${suggestNames(rule.name, pathsOf(named))}`;
}
