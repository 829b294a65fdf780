// The MCP Registry's server.json as an ordinary entry: its first remote, else its npm or PyPI package.
import { type JsonObject, asText, objectsIn, parseJson, valueAt } from '../util';
import { type JsonNode, childOf, parseLooseJson } from './looseJson';
import { invalid } from './text';

/** Earlier versions of the format write `registry_type` for `registryType`. */
function field(object: JsonObject, name: string): unknown {
	return object[name] ?? object[name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)];
}

/** The registry's `{name}` becomes a reference to a Variable. */
function withReferences(text: unknown, input: JsonObject): string {
	return asText(text).replace(/(?<![${])\{([\w-]+)\}/g, (_, name: string) => {
		const preset = valueAt(input, 'variables', name, 'default');
		return preset === undefined ? `\${${name}}` : `\${${name}:-${asText(preset)}}`;
	});
}

/** None for an optional input that has no value. */
function valuesOf(input: JsonObject): string[] {
	const value = input.value ?? input.default;
	if (value !== undefined) return [withReferences(value, input)];
	const name = asText(field(input, 'valueHint') ?? input.name ?? 'value').replace(/^-+/, '');
	return field(input, 'isRequired') === true ? [`\${${name.replace(/[^\w-]/g, '_')}}`] : [];
}

function namedInputs(inputs: unknown): JsonObject {
	return Object.fromEntries(
		objectsIn(inputs).flatMap((input) =>
			valuesOf(input).map((value) => [asText(input.name), value]),
		),
	);
}

function packageEntry(listed: JsonObject): JsonObject[] {
	const registry = field(listed, 'registryType') ?? field(listed, 'registryName');
	const isStdio = (valueAt(listed, 'transport', 'type') ?? 'stdio') === 'stdio';
	if (!isStdio || (registry !== 'npm' && registry !== 'pypi')) return [];
	const name = [listed.identifier ?? listed.name, listed.version].filter(Boolean).join('@');
	const own = objectsIn(field(listed, 'packageArguments')).flatMap((input) =>
		valuesOf(input).flatMap((value) => (input.type === 'named' ? [input.name, value] : [value])),
	);
	const [command, ...args] = registry === 'npm' ? ['npx', '-y', name] : ['uvx', name];
	const env = namedInputs(field(listed, 'environmentVariables'));
	return [{ command, args: [...args, ...own], env }];
}

export function isRegistryEntry(node: JsonNode): boolean {
	return ['remotes', 'packages'].some((key) => childOf(node, key)?.type === 'array');
}

export function readRegistryEntry(node: JsonNode, label: string): [name: string, entry: JsonNode] {
	const server = parseJson(node.text);
	const remotes = objectsIn(valueAt(server, 'remotes')).map((remote) => ({
		type: remote.type ?? field(remote, 'transportType'),
		url: withReferences(remote.url, remote),
		headers: namedInputs(remote.headers),
	}));
	const [entry] = [...remotes, ...objectsIn(valueAt(server, 'packages')).flatMap(packageEntry)];
	if (!entry) {
		throw invalid(
			`${label}, line ${node.line}: this server.json has no remote, and no npm or PyPI package that runs over stdio. Paste the block from the server's README instead.`,
		);
	}
	const name = asText(valueAt(server, 'name')).replace(/^.*\//, '') || 'server';
	return [name, parseLooseJson(JSON.stringify(entry), label, node.line)];
}
