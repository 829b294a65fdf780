import type { IDataObject } from 'n8n-workflow';
import type { JsonObject } from '../../mcp';

/** n8n's type allows any JSON value as a member, so a shallow look is enough. */
export function toDataObject(json: JsonObject): IDataObject {
	const data: IDataObject = {};
	for (const [key, value] of Object.entries(json)) {
		if (value !== undefined) data[key] = value;
	}
	return data;
}
