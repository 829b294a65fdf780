import type { IDataObject } from 'n8n-workflow';
import type { JsonObject } from '../util';

/** n8n's type allows any JSON value as a member, so a shallow look is enough. */
export function toDataObject(json: JsonObject): IDataObject {
	const data: IDataObject = {};
	for (const key of Object.keys(json)) {
		const value = json[key];
		// Assigned, a server's `__proto__` would give the item fields that nobody sees.
		if (value !== undefined && key !== '__proto__') data[key] = value;
	}
	return data;
}
