// Where a pasted configuration's Variables go. Each is used where its name says:
//   API_KEY          ${API_KEY} in any server; an entry of "env" or "headers", or a placeholder, of
//                    that name in one server; else the environment of the only server
//   notes__API_KEY   the same, in the server "notes" alone
// A key never goes to a second server, unless ${API_KEY} is written there.
import type { ServerAddress } from './address';
import { mergeHeaders, toHeaders } from './headers';
import { asVariableName, escaperFor, replacePlaceholders } from './placeholders';
import { MAX_FIELD_LENGTH, invalid } from './text';

/** With several servers, a tool is named `<server>__<tool>`, and a Variable may be named likewise. */
export const SERVER_SEPARATOR = '__';
/** ${NAME}  ${env:NAME}  ${input:name}  ${NAME:-default}  ${{ secrets.NAME }}  {env:NAME}  $NAME */
const REFERENCE =
	/\$\{(?:(?:env|input|localEnv):)?([\w.-]+)(?::-([^{}]*))?\}|\$\{\{ ?(?:secrets|inputs)\.([\w-]+) ?\}\}|\{env:(\w+)\}|(?<![\w$])\$([A-Z_][A-Z\d_]+)\b/g;
const HEADER_NAME = /^authorization$|^[a-z\d]+(?:-[a-z\d]+)+$/i;
/** Such as `Bearer `, `sk-`, `Server=` or `{`. A value that opens as its entry does is the whole entry. */
const OPENING = /^\{(?=\s*")|^[a-z+]+[ :=_-]/i;
const SCHEME = /^[a-z][\w+:]*:\/\//i;

type Values = Record<string, string>;
export type Fill = (text: string, where: string, fallback?: Map<string, string>) => string;

interface Variable {
	name: string;
	value: string;
	/** The servers that write it as a reference. */
	referredBy: Set<string>;
	/** The server that got it in any other way. */
	takenBy?: string;
}

export function ownVariableName(server: string, name: string): string {
	return server.replace(/[^\p{L}\p{N}_-]/gu, '_') + SERVER_SEPARATOR + name;
}

export class PastedVariables {
	private readonly all: Variable[];
	private readonly byName: Map<string, Variable>;
	private readonly fromReferences = new Set<string>();
	private addedLength = 0;

	/** @param servers All names in the block, those of disabled servers too. */
	constructor(
		values: Values,
		private readonly servers: string[],
	) {
		this.all = Object.entries(values).map(([name, value]) => ({
			name,
			value,
			referredBy: new Set(),
		}));
		const loose = this.all.map((one) => [asVariableName(one.name), one] as const);
		this.byName = new Map([...loose, ...this.all.map((one) => [one.name, one] as const)]);
	}

	private find(server: string, name: string): Variable | undefined {
		const own = ownVariableName(server, name);
		const names = [own, asVariableName(own), name, asVariableName(name)];
		return names.map((one) => this.byName.get(one)).find(Boolean);
	}

	private refer(server: string, name: string): string | undefined {
		const variable = this.find(server, name);
		variable?.referredBy.add(server);
		return variable?.value;
	}

	/** A disabled server's key stays its own. */
	reserve(server: string, entry: string): void {
		for (const [, ...names] of entry.matchAll(REFERENCE))
			this.refer(server, names.find(Boolean) ?? '');
	}

	private get isAlone(): boolean {
		return this.servers.length === 1;
	}

	/** Gives the function that replaces references. What it puts in is never expanded again. */
	references(server: string, defaults: Map<string, string>): Fill {
		return (text, where, fallback) => {
			const escape = escaperFor(text);
			const filled = text.replace(REFERENCE, (typed, ...groups: Array<string | undefined>) => {
				const [braced, preset, secret, env, bare, offset] = groups;
				const name = braced ?? secret ?? env ?? bare ?? '';
				const given = this.refer(server, name) ?? fallback?.get(name);
				const value = given === '' ? (preset ?? '') : (given ?? preset ?? defaults.get(name));
				if (value === undefined) {
					// Without braces it may as well be part of a password, or of a script for the server.
					if (bare && !(bare.includes('_') && /^(?:Bearer )?\$\w+$/.test(text))) return typed;
					throw invalid(
						`${where} uses ${typed}, but the Variables field has no ${name}. Under Variables, add one named ${asVariableName(name)} with your own value.`,
					);
				}
				this.addedLength += value.length;
				if (this.addedLength > 10 * MAX_FIELD_LENGTH) {
					throw invalid(
						`${where}: the variables add more than the limit of 10,000,000 characters. Use fewer or shorter ones.`,
					);
				}
				return escape(value, Number(offset));
			});
			if (filled !== text) this.fromReferences.add(server + filled.trim());
			return filled;
		};
	}

	private take(server: string, variable: Variable, name: string): string {
		const other = [variable.takenBy, ...variable.referredBy].find((one) => one && one !== server);
		if (other !== undefined && !variable.referredBy.has(server)) {
			const own = [other, server].map((one) => ownVariableName(one, name)).join(' and ');
			throw invalid(
				`The Variable ${variable.name} fits both "${other}" and "${server}", and one server's key must not reach another. Under Variables, give each its own: ${own}. To share one value, write \${${variable.name}} in both in Configuration.`,
			);
		}
		variable.takenBy = server;
		return variable.value;
	}

	private filled(server: string, text: string, entry: string[] = []): string {
		return replacePlaceholders(text, (typed, names) => {
			const name = [...entry, ...names].find((one) => this.find(server, one)?.value);
			const variable = name && this.find(server, name);
			if (variable) return this.take(server, variable, name);
			const [plain] = typed === text ? [...entry, ...names] : names;
			throw invalid(
				`Configuration, server "${server}" still holds the placeholder ${typed}. Under Variables, add one named ${this.isAlone ? plain : ownVariableName(server, plain)} with your own value: it is filled in, and stays hidden.`,
			);
		});
	}

	private entry(server: string, name: string, text: string): string {
		const variable = this.find(server, name);
		let placeholders = 0;
		replacePlaceholders(text, () => String(placeholders++));
		// A value that a reference gave stays, and so does one typed beside another server's reference.
		const isOthers = variable?.referredBy.size && !variable.referredBy.has(server);
		const isSettled = this.fromReferences.has(server + text.trim()) || (isOthers && text !== '');
		const opening = OPENING.exec(text)?.[0].toLowerCase();
		const value = variable?.value.toLowerCase() ?? '';
		const isWhole = SCHEME.test(text) ? SCHEME.test(value) : opening && value.startsWith(opening);
		if (variable?.value && (placeholders === 0 ? !isSettled : placeholders > 1 || isWhole))
			return this.take(server, variable, name);
		return this.filled(server, text, [name]);
	}

	/** Call it for each server once all references are filled. */
	fill(server: string, address: ServerAddress): ServerAddress {
		const text = (typed: string): string => this.filled(server, typed);
		const entries = (values: Values): Values =>
			Object.fromEntries(
				Object.entries(values).map(([name, typed]) => [name, this.entry(server, name, typed)]),
			);
		if (address.kind === 'command') {
			const [args, env] = [address.args.map(text), entries(address.env)];
			const added = this.leftFor(server, (name) => !Object.hasOwn(env, name));
			return { ...address, args, env: { ...env, ...added } };
		}
		const [url, own] = [text(address.url), entries(address.headers)];
		const isSet = (name: string): boolean =>
			Object.keys(own).some((one) => asVariableName(one) === asVariableName(name));
		const added = this.leftFor(server, (name) => HEADER_NAME.test(name) && !isSet(name));
		const rows = Object.entries(mergeHeaders(own, added));
		const headers = toHeaders(rows.map(([name, value]) => ({ name, value, where: 'Variables' })));
		return { ...address, url, headers };
	}

	private leftFor(server: string, fits: (name: string) => boolean): Values {
		const prefixOf = (one: string): string => asVariableName(ownVariableName(one, ''));
		const prefix = prefixOf(server);
		// The names of "GitHub (work)" also start as those of "GitHub" do.
		const longer = this.servers.map(prefixOf).filter(({ length }) => length > prefix.length);
		const added: Array<[string, string]> = [];
		for (const variable of this.unused()) {
			const starts = (one: string): boolean => asVariableName(variable.name).startsWith(one);
			const isOwn = starts(prefix) && !longer.some(starts);
			const name = variable.name.slice(isOwn ? prefix.length : 0);
			// A name with the separator may be left from a server that was taken out.
			const isFree = this.isAlone && !name.includes(SERVER_SEPARATOR);
			if ((isOwn || isFree) && name !== '' && fits(name))
				added.push([name, this.take(server, variable, name)]);
		}
		return Object.fromEntries(added);
	}

	unused(): Variable[] {
		return this.all.filter(
			({ value, referredBy, takenBy }) => value !== '' && !takenBy && referredBy.size === 0,
		);
	}
}
