// What Fixed Arguments and Argument Limits share: an entry names tools and one of their parameters.
// Its dotted path leads through lists and into free-form objects, and holds for each spelling:
//   customerId   customer_id       filter.tenant   filter[tenant]       filter."owner.id" (one key)
import { type JsonObject, isObject, objectsIn } from '../../util';
import { type ResolvedSchema, allows, casesOf, readSchema } from '../schema/resolvedSchema';
import { ToolList, type ToolNames } from './toolList';

const MAX_LISTS_IN_LISTS = 3;
const MAX_LISTED_PATHS = 1000;
/** A path leads through lists by itself. Read as a key, `0` or `*` would leave the real one free. */
const PLACE_IN_LIST = /^(?:\d+|\*)$|[[\]]/;

/** The ways to be the value, or an entry of it. */
function casesThroughLists(schemas: readonly ResolvedSchema[]): ResolvedSchema[] {
	const levels: ResolvedSchema[][] = [];
	for (let level = schemas; level.length > 0 && levels.length <= MAX_LISTS_IN_LISTS;) {
		const cases = [...new Set([...level, ...casesOf(level)])];
		levels.push(cases);
		level = cases.flatMap((list) =>
			[...list.items.tuple, list.items.rest].filter(isObject).map((entry) => list.read([entry])),
		);
	}
	return levels.flat();
}

/** The names that a value, or an entry of it, may have, each with the schemas of its own value. */
export function membersOf(schemas: readonly ResolvedSchema[]): Map<string, ResolvedSchema[]> {
	const members = new Map<string, ResolvedSchema[]>();
	for (const schema of casesThroughLists(schemas)) {
		for (const name of [...schema.properties.keys(), ...schema.required])
			members.set(name, [...new Set(members.get(name)).add(schema.property(name))]);
	}
	return members;
}

function takesAnyName(schema: ResolvedSchema): boolean {
	if (schema.hasUnion || schema.isClosed) return false;
	const isOpen = ['additionalProperties', 'patternProperties'].some((one) => schema.keyword(one));
	// A list's entries are judged by their own schema, where they have one.
	if (schema.keyword('items') ?? schema.keyword('prefixItems')) return false;
	return (schema.admits('object') || schema.admits('array')) && (isOpen || !schema.properties.size);
}

export interface Step {
	key: string;
	/** All names that the tool declares beside it. */
	declared: Set<string>;
	/** Whether a list may stand in place of the object that holds the key. */
	takesList: boolean;
}

export interface ParameterPath {
	steps: Step[];
	/** Whether the tool takes it: by its schema's names, or inside an object that takes any name. */
	isTaken: boolean;
	/** It is taken, and no name beside it could be the same parameter, renamed. */
	fits: boolean;
}

/** Go ignores letter case, and Python servers often accept both customer_id and customerId. */
function spelling(name: string): string {
	const folded = name.normalize('NFKC').toUpperCase();
	return folded.replace(/[\s._[\]\p{Pd}\p{Default_Ignorable_Code_Point}-]/gu, '') || folded;
}

/** Each place that the keys stand for. One declared name, such as "filter.id", may cover several. */
function findPaths(schemas: ResolvedSchema[], keys: string[], isRoot = false): ParameterPath[] {
	if (keys.length === 0) return [{ steps: [], isTaken: true, fits: true }];
	const members = membersOf(schemas);
	const step = { declared: new Set(members.keys()), takesList: allows(casesOf(schemas), 'array') };
	const spans = keys.map((_, at) => spelling(keys.slice(0, at + 1).join('.')));
	const declared = [...members].flatMap(([key, inner]) => {
		const length = spans.indexOf(spelling(key)) + 1;
		const paths = length > 0 ? findPaths(inner, keys.slice(length)) : [];
		return paths.map((path) => ({ ...path, steps: [{ ...step, key }, ...path.steps] }));
	});
	if (declared.some(({ steps }) => spelling(steps[0].key) === spans[0])) return declared;

	// A tool that does not declare the parameter may read it all the same.
	const inside = keys
		.slice(1)
		.map((key) => ({ key, declared: new Set<string>(), takesList: true }));
	const isTaken = !isRoot && casesThroughLists(schemas).some(takesAnyName);
	const steps = [{ ...step, key: keys[0] }, ...inside];
	const fits = isTaken && members.size === 0 && !keys.some((key) => PLACE_IN_LIST.test(key));
	return [...declared, { steps, isTaken, fits }];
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

const KEY_JOINT = /[.[\]/]|__/;
const LIST_INDEX = /^(?:-?\d+|[$*]?)$/;

/**
 * The undeclared keys that a server may take for the parameter, for a part of it or for an object on
 * the way to it: `Rows`, `rows.0.amount`, `rows[0][amount]` and `amount__gt` for rows.amount.
 */
export function lookalikesIn(holder: JsonObject, steps: Step[]): string[] {
	const [{ key, declared }] = steps;
	const spans = steps.map((_, at) => spelling(nameOf(steps.slice(0, at + 1))));
	const isLookalike = (name: string): boolean => {
		let spelled = '';
		for (const part of name.normalize('NFKC').split(KEY_JOINT)) {
			if (!LIST_INDEX.test(part)) spelled += spelling(part);
			if (spelled === spans.at(-1)) return true;
		}
		return spans.includes(spelled) || spans.includes(spelling(name));
	};
	return Object.keys(holder).filter(
		(name) => name !== key && !declared.has(name) && isLookalike(name),
	);
}

/** A list where the tool takes an object, or a list written as `{"0": {…}}`. A server may read either as it likes. */
export function isMisshapen(holder: unknown, { key, declared, takesList }: Step): boolean {
	if (Array.isArray(holder)) return !takesList;
	const isEntry = ([name, value]: [string, unknown]): boolean =>
		/^\d+$/.test(name) &&
		name !== key &&
		!declared.has(name) &&
		(typeof value === 'string' ? /^\s*[{[]/.test(value) : isObject(value) || Array.isArray(value));
	return isObject(holder) && Object.entries(holder).some(isEntry);
}

export function nameOf(steps: Step[]): string {
	return steps.map(({ key }) => key).join('.');
}

export interface ArgumentRule {
	/** Without entries, every tool. */
	tools: ToolList;
	name: string;
	value: unknown;
	/** For a limit, which kind it is. */
	rule?: unknown;
}

/** A tool, as far as a rule needs to know it. */
export interface RuledTool {
	names: ToolNames;
	schema: JsonObject;
}

/** From the entries of an n8n list. */
export function readRules(list: unknown, serverNames: string[]): ArgumentRule[] {
	const values = isObject(list) ? list.values : list;
	return objectsIn([values].flat()).map(({ tools, name, value, rule }) => ({
		tools: new ToolList([tools ?? ''].flat().join('\n'), 'restricts', serverNames),
		name: String(name ?? '').trim(),
		value,
		rule,
	}));
}

/** Where the rule's parameter lies in the tool, the best fit first. Empty for a rule about other tools. */
export function pathsIn(
	{ names, schema }: RuledTool,
	{ tools, name }: ArgumentRule,
): ParameterPath[] {
	if (tools.entries.length > 0 && !tools.has(names)) return [];
	const keys = name.match(/"[^"]+"|[^.]+/g)?.map((key) => key.replace(/^\s*"?|"?\s*$/g, '')) ?? [
		name,
	];
	const rank = ({ steps, isTaken }: ParameterPath): number =>
		2 * Number(isTaken) + Number(nameOf(steps) === keys.join('.'));
	return findPaths([readSchema(schema)], keys, true).sort((a, b) => rank(b) - rank(a));
}
