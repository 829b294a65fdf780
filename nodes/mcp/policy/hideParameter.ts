// Takes a fixed parameter out of a tool's schema, so that no model learns of it.
import { Fault, type JsonObject, isObject, parseJson, valueAt } from '../../util';
import { listOf, readSchema, resolveRef } from '../schema/resolvedSchema';
import { type ParameterPath, membersOf } from './argumentRule';

/** The keywords whose schemas describe the same value as the one that holds them, or its entries. */
const BRANCHES = ['allOf', 'anyOf', 'oneOf', 'items', 'prefixItems'];
const DEFINITIONS = ['$defs', 'definitions'];
const MAX_VISITS = 20_000;
const TOO_COMPLEX =
	"The tool's schema is too tangled to take a fixed parameter out of it. Put the tool in Blocked Tools.";

/** Zod writes a second parameter of one type as a `$ref` to the first, which must outlive its removal. */
function withoutPointersInto(root: JsonObject, key: string): JsonObject {
	const definitions = isObject(root.$defs) ? root.$defs : {};
	const name = `shared_${Object.keys(definitions).length}`;
	const text = JSON.stringify(root);
	const moved = ['"', '/'].reduce(
		(all, end) =>
			all.replaceAll(`"$ref":"#/properties/${key}${end}`, () => `"$ref":"#/$defs/${name}${end}`),
		text,
	);
	const copy = moved === text ? undefined : parseJson(moved);
	if (!isObject(copy)) return root;
	const shared = { [name]: valueAt(copy, 'properties', key) };
	return { ...copy, $defs: { ...(isObject(copy.$defs) && copy.$defs), ...shared } };
}

function withoutUnusedDefinitions(root: JsonObject): JsonObject {
	const used = new Set<unknown>();
	const visit = (value: unknown): void => {
		if (typeof value !== 'object' || value === null || used.has(value)) return;
		used.add(value);
		if ('$ref' in value && typeof value.$ref === 'string')
			visit(resolveRef(root, value.$ref.split('/').slice(0, 3).join('/')));
		for (const [key, child] of Object.entries(value))
			if (value !== root || !DEFINITIONS.includes(key)) visit(child);
	};
	visit(root);
	const kept = Object.entries(root).flatMap(([key, value]): Array<[string, unknown]> => {
		if (!DEFINITIONS.includes(key) || !isObject(value)) return [[key, value]];
		const definitions = Object.entries(value).filter(([, one]) => !isObject(one) || used.has(one));
		return definitions.length > 0 ? [[key, Object.fromEntries(definitions)]] : [];
	});
	return Object.fromEntries(kept);
}

/** The schema without the parameter. A shared definition is copied, so its other uses keep it. */
export function withoutParameter(given: JsonObject, { steps }: ParameterPath): JsonObject {
	const root = withoutPointersInto(given, steps[0].key);
	const resolved = readSchema(root);
	let visits = 0;
	const without = (schema: unknown, keys: string[], within: unknown[]): unknown => {
		if (Array.isArray(schema)) return schema.map((one) => without(one, keys, within));
		if (!isObject(schema) || within.includes(schema)) return schema;
		if (++visits > MAX_VISITS) throw new Fault('limit', TOO_COMPLEX);
		const [key, ...deeper] = keys;
		if (!membersOf([resolved.read([schema])]).has(key)) return schema;

		const inside = [...within, schema];
		const { $ref, ...copy } = schema;
		for (const branch of BRANCHES)
			if (branch in copy) copy[branch] = without(copy[branch], keys, inside);
		if (isObject(copy.properties) && Object.hasOwn(copy.properties, key)) {
			const { [key]: member, ...others } = copy.properties;
			copy.properties =
				deeper.length > 0 ? { ...copy.properties, [key]: without(member, deeper, []) } : others;
		}
		if (deeper.length === 0 && Array.isArray(copy.required))
			copy.required = copy.required.filter((name) => name !== key);
		const target = typeof $ref === 'string' && without(resolveRef(root, $ref), keys, inside);
		if (!isObject(target)) return copy;
		const hasOwnMembers = 'properties' in copy || 'required' in copy;
		return hasOwnMembers
			? { ...copy, allOf: [target, ...listOf(copy.allOf)] }
			: { ...target, ...copy };
	};
	const keys = steps.map(({ key }) => key);
	const hidden = without(root, keys, []);
	return isObject(hidden) ? withoutUnusedDefinitions(hidden) : root;
}
