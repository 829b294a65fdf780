import { type JsonObject, isObject } from '../../util';
import { type JsonType, listOf, resolveRef, typeNamed, typeOf } from './schemaKeywords';

const MAX_PARTS = 64;
const MAX_CASES = 256;

interface Source {
	root: JsonObject;
	known: Map<unknown, ResolvedSchema>;
}

const roots = new WeakMap<JsonObject, ResolvedSchema>();

/** The one way in which repair, error messages, forms and models read a JSON Schema. */
export function readSchema(root: JsonObject): ResolvedSchema {
	const reading = roots.get(root) ?? new ResolvedSchema({ root, known: new Map() }, [root]);
	roots.set(root, reading);
	return reading;
}

/** Schemas that must all hold, with `$ref` and `allOf` folded in. Nested ones are read on demand. */
export class ResolvedSchema {
	/** Nearest first. The nearest wins a keyword, so a `$ref` can be annotated. */
	readonly parts: JsonObject[] = [];
	/** For a branch of a union, the parts that it does not share with the other branches. */
	readonly ownParts: readonly JsonObject[];
	/** For each property, every schema that it must satisfy. */
	readonly properties = new Map<string, unknown[]>();
	readonly required = new Set<string>();
	readonly unresolved: string[] = [];
	readonly unknownTypes: unknown[] = [];
	/** The declared types, or none where none is declared. */
	types: JsonType[] = [];
	/** What `const` or `enum` allows. */
	values?: readonly unknown[];
	isImpossible = false;
	/** Whether parts were left unread. */
	isCut = false;
	private readonly unions: Array<readonly unknown[]> = [];
	private knownCases?: readonly ResolvedSchema[];

	constructor(
		private readonly source: Source,
		schemas: readonly unknown[],
		outer?: ResolvedSchema,
	) {
		const queue = [...schemas];
		const shared = outer?.parts ?? [];
		for (const part of queue) {
			if (part === false) this.isImpossible = true;
			if (!isObject(part) || this.parts.includes(part) || shared.includes(part)) continue;
			this.isCut = this.parts.length + shared.length >= MAX_PARTS;
			if (this.isCut) break;
			this.absorb(part);
			for (const ref of [part.$ref, part.$dynamicRef, part.$recursiveRef]) {
				if (typeof ref !== 'string') continue;
				const target = ref === part.$ref ? resolveRef(source.root, ref) : undefined;
				if (target === undefined) this.unresolved.push(ref);
				queue.push(target);
			}
			queue.push(...listOf(part.allOf).slice(0, MAX_PARTS));
			this.unions.push(...[part.anyOf, part.oneOf].map(listOf).filter(({ length }) => length > 0));
		}
		this.ownParts = [...this.parts];
		for (const part of shared) this.absorb(part);
		this.unions.push(...(outer?.unions.slice(1) ?? []));
	}

	private absorb(part: JsonObject): void {
		this.parts.push(part);
		if (isObject(part.not) && Object.keys(part.not).length === 0) this.isImpossible = true;
		for (const [name, schema] of Object.entries(isObject(part.properties) ? part.properties : {})) {
			this.properties.set(name, [...(this.properties.get(name) ?? []), schema]);
			// Draft 3 marks the property itself, and some servers still do.
			if (isObject(schema) && schema.required === true) this.required.add(name);
		}
		for (const name of listOf(part.required)) if (typeof name === 'string') this.required.add(name);

		const listed = part.const === undefined ? listOf(part.enum) : [part.const];
		if (listed.length > 0) this.values ??= listed;
		const names = [part.type ?? []].flat();
		this.unknownTypes.push(...names.filter((name) => !typeNamed(name)).slice(0, MAX_PARTS));
		const types = [...new Set(names.flatMap((name) => typeNamed(name) ?? []))];
		const common = [...this.types, ...types].filter((t) => has(types, t) && has(this.types, t));
		// Of types that contradict each other, the nearest hold.
		if (common.length > 0) this.types = [...new Set(common)];
		else if (this.types.length === 0) this.types = types;
	}

	keyword(name: string, parts: readonly JsonObject[] = this.parts): unknown {
		return parts.find((part) => part[name] !== undefined)?.[name];
	}

	/** OpenAPI's way to allow null, which servers generated from it pass on. */
	get isNullable(): boolean {
		return this.keyword('nullable') === true;
	}

	get isClosed(): boolean {
		return this.keyword('additionalProperties') === false && !this.keyword('patternProperties');
	}

	/** The schemas of a list's leading items, and the schema of the rest. */
	get items(): { tuple: readonly unknown[]; rest: unknown } {
		const items = this.keyword('items');
		const rest = Array.isArray(items) ? this.keyword('additionalItems') : items;
		return { tuple: listOf(this.keyword('prefixItems') ?? items), rest };
	}

	/** A missing or unknown type name rules nothing out. */
	admits(type: JsonType): boolean {
		if (type === 'null' && this.isNullable) return true;
		const isOpen = this.types.length === 0 || this.unknownTypes.length > 0;
		const isListed = this.values?.some((value) => typeOf(value) === type) ?? true;
		return isListed && (isOpen || has(this.types, type));
	}

	/** Other schemas of the same document. */
	read(schemas: readonly unknown[]): ResolvedSchema {
		if (schemas.length > 1) return new ResolvedSchema(this.source, schemas);
		const reading = this.source.known.get(schemas[0]) ?? new ResolvedSchema(this.source, schemas);
		this.source.known.set(schemas[0], reading);
		return reading;
	}

	/** A server's pattern is never run, so a key that one might match could be anything. */
	property(name: string): ResolvedSchema {
		const others = (): unknown =>
			this.keyword('patternProperties') ? true : this.keyword('additionalProperties');
		return this.read(this.properties.get(name) ?? [others()]);
	}

	get hasUnion(): boolean {
		return this.unions.length > 0;
	}

	/** Each branch of the first `anyOf` or `oneOf`, with all that holds beside it. */
	*branches(): Generator<ResolvedSchema> {
		for (const branch of this.unions[0] ?? [])
			yield new ResolvedSchema(this.source, [branch], this);
	}

	/** The ways to satisfy this reading, none with a union left. What is too tangled allows anything. */
	get cases(): readonly ResolvedSchema[] {
		let steps = 2 * MAX_CASES;
		const found: ResolvedSchema[] = [];
		const collect = (reading: ResolvedSchema): boolean => {
			if (reading.isCut || steps-- === 0) return false;
			if (reading.isImpossible) return true;
			if (!reading.hasUnion) return found.push(reading) <= MAX_CASES;
			for (const branch of reading.branches()) if (!collect(branch)) return false;
			return true;
		};
		return (this.knownCases ??= collect(this) ? found : [this.read([])]);
	}
}

function has(types: readonly JsonType[], type: JsonType): boolean {
	return types.includes(type) || (type === 'integer' && types.includes('number'));
}

/** The cases of a value that may satisfy any of the readings. */
export function casesOf(readings: readonly ResolvedSchema[]): readonly ResolvedSchema[] {
	if (readings.length === 1) return readings[0].cases;
	const cases = [...new Set(readings.flatMap((reading) => reading.cases))];
	return cases.length > MAX_CASES ? [readings[0].read([])] : cases;
}

/** The cases of a list's item, by its index. */
export function itemCases(
	lists: readonly ResolvedSchema[],
): (index: number) => readonly ResolvedSchema[] {
	const at = (index: number): readonly ResolvedSchema[] =>
		casesOf(lists.map((list) => list.read([list.items.tuple[index] ?? list.items.rest])));
	const leading = Math.max(0, ...lists.map(({ items }) => items.tuple.length));
	const rest = at(leading);
	return (index) => (index < leading ? at(index) : rest);
}

export function allows(cases: readonly ResolvedSchema[], type: JsonType): boolean {
	return cases.some((reading) => reading.admits(type));
}

/** The cases that a list or an object could be meant as. An object's keys and tag, such as `kind`, decide. */
export function casesFor(
	value: JsonObject | unknown[],
	cases: readonly ResolvedSchema[],
): ResolvedSchema[] {
	const open = cases.filter((reading) => reading.admits(typeOf(value)));
	if (open.length < 2 || Array.isArray(value)) return open;
	const tagged = open.filter((reading) =>
		Object.entries(value).every(([key, member]) => {
			const { values, isImpossible } = reading.property(key);
			if (typeof member !== 'string' || !values) return !isImpossible;
			return values.some((tag) => tag === member || typeof tag !== 'string');
		}),
	);
	const complete = tagged.filter(({ required }) =>
		[...required].every((name) => Object.hasOwn(value, name)),
	);
	return [complete, tagged].find(({ length }) => length > 0) ?? open;
}
