// A parameter named by a dotted path, in a tool's schema. A path leads through lists.
import { type JsonObject, isObject } from '../../util';
import { type ResolvedSchema, casesOf, readSchema } from '../schema/resolvedSchema';

const MAX_LISTS_IN_LISTS = 3;
const MAX_LISTED_PATHS = 1000;

/** The names that a value, or an entry of it, may have, each with the readings of its own value. */
export function membersOf(readings: readonly ResolvedSchema[]): Map<string, ResolvedSchema[]> {
	const members = new Map<string, ResolvedSchema[]>();
	let level = readings;
	for (let lists = 0; level.length > 0 && lists <= MAX_LISTS_IN_LISTS; lists++) {
		const cases = [...new Set([...level, ...casesOf(level)])];
		for (const reading of cases) {
			for (const name of [...reading.properties.keys(), ...reading.required])
				members.set(name, [...new Set(members.get(name)).add(reading.property(name))]);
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
export function findParameter(root: JsonObject, name: string): ParameterPath {
	const steps: Step[] = [];
	let readings = [readSchema(root)];
	for (let rest = name.split('.'); rest.length > 0;) {
		const members = membersOf(readings);
		let length = rest.length;
		while (length > 1 && !members.has(rest.slice(0, length).join('.'))) length--;
		const key = rest.slice(0, length).join('.');
		steps.push({ key, declared: new Set(members.keys()) });
		readings = members.get(key) ?? [];
		rest = rest.slice(length);
	}
	return { steps, isDeclared: steps.every(({ key, declared }) => declared.has(key)) };
}

/** The paths of a tool's parameters, for a list to pick from. */
export function parameterPaths(root: JsonObject, levels: number): string[] {
	const paths = [...membersOf([readSchema(root)])];
	for (const [path, readings] of paths) {
		if (paths.length > MAX_LISTED_PATHS) break;
		if (path.split('.').length >= levels) continue;
		for (const [name, inner] of membersOf(readings)) paths.push([`${path}.${name}`, inner]);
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
