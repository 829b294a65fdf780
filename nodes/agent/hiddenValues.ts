// A credential's secrets never reach a model, and the mark in their place never reaches a server.
import type { ClientSettings } from '../mcp';
import { Fault, HIDDEN_MARK, type JsonObject, isObject } from '../util';
import { isBinaryMember } from './withoutBase64';

type Hide = (text: string) => string;

/** A file's base64 is not for the model, and a chance match would spoil the file. */
function isFile(owner: JsonObject, key: string): boolean {
	const member = owner[key];
	const isDeclared = key === 'blob' ? 'uri' in owner : key === 'data' && 'mimeType' in owner;
	return isDeclared && typeof member === 'string' && isBinaryMember(owner, key, member);
}

/** What needs no change is not copied. */
function hiddenIn(value: unknown, hide: Hide): unknown {
	if (typeof value === 'string') return hide(value);
	if (isObject(value)) return hiddenInObject(value, hide);
	if (!Array.isArray(value)) return value;
	const entries = value.map((entry) => hiddenIn(entry, hide));
	return entries.every((entry, at) => entry === value[at]) ? value : entries;
}

function hiddenInObject(object: JsonObject, hide: Hide): JsonObject {
	let changed: Map<string, [string, unknown]> | undefined;
	for (const key in object) {
		const name = hide(key);
		const value = isFile(object, key) ? object[key] : hiddenIn(object[key], hide);
		if (name !== key || value !== object[key]) (changed ??= new Map()).set(key, [name, value]);
	}
	if (!changed) return object;
	return Object.fromEntries(Object.entries(object).map((entry) => changed.get(entry[0]) ?? entry));
}

export function withoutSecrets<T extends string | JsonObject>(client: ClientSettings, value: T): T;
export function withoutSecrets(client: ClientSettings, value: string | JsonObject): unknown {
	const hide = client.hiderForModel();
	return hide ? hiddenIn(value, hide) : value;
}

/** A server may print its key in a tool's description, or as a parameter's default. */
export function offerWithoutSecrets<
	Offer extends { description?: string; inputSchema: JsonObject },
>(client: ClientSettings | undefined, offer: Offer): Offer {
	const hide = client?.hiderForModel();
	if (!hide) return offer;
	const description = offer.description && hide(offer.description);
	return { ...offer, description, inputSchema: hiddenInObject(offer.inputSchema, hide) };
}

export function holdsMark(): Fault {
	return new Fault(
		'not-allowed',
		`The tool was not run, because its arguments hold ${HIDDEN_MARK}, which stands for a secret that you may not see. Sending it would overwrite the real value. Leave that part out, or change only the parts around it.`,
	);
}

/** Saving a file that was read with the mark would replace the real key. */
export function assertNoMark(args: JsonObject): void {
	hiddenInObject(args, (text) => {
		if (text.includes(HIDDEN_MARK)) throw holdsMark();
		return text;
	});
}
