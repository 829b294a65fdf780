// With On Error at "Continue (using error output)", n8n (1.123 to 2.41) takes any item for a failure
// whose only fields are `error`, `message` and `details`. A row of a log can look like that.
// Retired when handleNodeErrorOutput, in n8n-core, goes by the item's `error` and not by its fields.
import type { IDataObject, INode } from 'n8n-workflow';

const ERROR_KEYS = ['error', 'message', 'details'];

/** Adds a key without a value, which n8n counts here and leaves out when it shows or saves the item. */
export function keptAsSuccess({ onError }: INode, json: IDataObject): IDataObject {
	const isAtRisk = onError === 'continueErrorOutput' && Boolean(json.error);
	if (!isAtRisk || !Object.keys(json).every((key) => ERROR_KEYS.includes(key))) return json;
	return { ...json, isRow: undefined };
}
