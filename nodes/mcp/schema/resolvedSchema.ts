// The one reader of JSON Schema, for repair, error messages, forms and models.
import { unescape } from 'node:querystring';
import { type JsonObject, LongNumber, isObject, valueAt } from '../../util';

export const JSON_TYPES = [
	'string',
	'number',
	'integer',
	'boolean',
	'array',
	'object',
	'null',
] as const;
export type JsonType = (typeof JSON_TYPES)[number];

/** Hand-written schemas use the names of programming languages too, in any case. */
const TYPE_NAMES = new Map<string, JsonType>([
	...JSON_TYPES.map((type) => [type, type] as const),
	['str', 'string'],
	['int', 'integer'],
	['long', 'integer'],
	['float', 'number'],
	['double', 'number'],
	['bool', 'boolean'],
	['list', 'array'],
	['dict', 'object'],
]);

function typeNamed(name: unknown): JsonType | undefined {
	return typeof name === 'string' ? TYPE_NAMES.get(name.toLowerCase()) : undefined;
}

export function typeOf(value: unknown): JsonType {
	if (value === null || value === undefined) return 'null';
	if (Array.isArray(value)) return 'array';
	if (value instanceof LongNumber) return 'integer';
	if (typeof value === 'number') return Number.isInteger(value) ? 'integer' : 'number';
	if (typeof value === 'string') return 'string';
	return typeof value === 'boolean' ? 'boolean' : 'object';
}

export function listOf(value: unknown): readonly unknown[] {
	return Array.isArray(value) ? value : [];
}

/** What a `$ref` points to inside the same schema. Nothing is ever fetched. */
export function resolveRef(root: JsonObject, ref: string): unknown {
	if (ref !== '#' && !ref.startsWith('#/')) return undefined;
	let target: unknown = root;
	for (const step of ref.split('/').slice(1)) {
		const key = unescape(step).replaceAll('~1', '/').replaceAll('~0', '~');
		// Only its own members count, so that `constructor` is a name like any other.
		const holds = typeof target === 'object' && target !== null && Object.hasOwn(target, key);
		target = holds ? valueAt(target, key) : undefined;
	}
	return target;
}

const MAX_PARTS = 64;
const MAX_CASES = 256;

/** Alternatives, of which a value must satisfy one. */
export type Cases = readonly ResolvedSchema[];

export function readSchema(root: JsonObject): ResolvedSchema {
	return new ResolvedSchema({ root, known: new Map() }, [root]);
}

/** Schemas that must all hold, with `$ref` and `allOf` folded in. Nested ones are read on demand. */
export class ResolvedSchema {
	/** A schema comes before what it refers to. The first wins a keyword, so a `$ref` can be annotated. */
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
	private knownCases?: Cases;

	constructor(
		private readonly source: { root: JsonObject; known: Map<unknown, ResolvedSchema> },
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
		// Of types that contradict each other, the first hold.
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
		const schema = this.source.known.get(schemas[0]) ?? new ResolvedSchema(this.source, schemas);
		this.source.known.set(schemas[0], schema);
		return schema;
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

	/** The ways to satisfy it, none with a union left. What is too tangled allows anything. */
	get cases(): Cases {
		let steps = 2 * MAX_CASES;
		const found: ResolvedSchema[] = [];
		const collect = (schema: ResolvedSchema): boolean => {
			if (schema.isCut || steps-- === 0) return false;
			if (schema.isImpossible) return true;
			if (!schema.hasUnion) return found.push(schema) <= MAX_CASES;
			for (const branch of schema.branches()) if (!collect(branch)) return false;
			return true;
		};
		return (this.knownCases ??= collect(this) ? found : [this.read([])]);
	}
}

function has(types: readonly JsonType[], type: JsonType): boolean {
	return types.includes(type) || (type === 'integer' && types.includes('number'));
}

/** The cases of a value that may satisfy any of the schemas. */
export function casesOf(schemas: Cases): Cases {
	if (schemas.length === 1) return schemas[0].cases;
	const cases = [...new Set(schemas.flatMap((schema) => schema.cases))];
	return cases.length > MAX_CASES ? [schemas[0].read([])] : cases;
}

export function propertyCases(objects: Cases, key: string): Cases {
	return casesOf(objects.map((schema) => schema.property(key)));
}

/** The cases of a list's item, by its index. */
export function itemCases(lists: Cases): (index: number) => Cases {
	const at = (index: number): Cases =>
		casesOf(lists.map((list) => list.read([list.items.tuple[index] ?? list.items.rest])));
	const leading = Math.max(0, ...lists.map(({ items }) => items.tuple.length));
	const rest = at(leading);
	return (index) => (index < leading ? at(index) : rest);
}

export function allows(cases: Cases, type: JsonType): boolean {
	return cases.some((schema) => schema.admits(type));
}

/** The cases that a list or an object could be meant as. An object's keys and tag, such as `kind`, decide. */
export function casesFor(value: JsonObject | unknown[], cases: Cases): ResolvedSchema[] {
	const open = cases.filter((schema) => schema.admits(typeOf(value)));
	if (open.length < 2 || Array.isArray(value)) return open;
	const tagged = open.filter((schema) =>
		Object.entries(value).every(([key, member]) => {
			const { values, isImpossible } = schema.property(key);
			if (typeof member !== 'string' || !values) return !isImpossible;
			return values.some((tag) => tag === member || typeof tag !== 'string');
		}),
	);
	const complete = tagged.filter(({ required }) =>
		[...required].every((name) => Object.hasOwn(value, name)),
	);
	return [complete, tagged].find(({ length }) => length > 0) ?? open;
}
