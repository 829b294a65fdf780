import type { INodeProperties } from 'n8n-workflow';
import { type JsonObject, isObject } from '../../mcp';

/** A node's parameters, for one item or as they stand in the editor. */
export interface NodeValues {
	parameter(name: string): unknown;
	/** As they were entered, before expressions are evaluated. */
	entered: JsonObject;
}

/** A parameter that is a plain string, or the value of a picker. */
export function textParameter(request: Pick<NodeValues, 'parameter'>, name: string): string {
	const value = request.parameter(name);
	return String((isObject(value) ? value.value : value) ?? '').trim();
}

/** The field with a searchable list. A plain string in it stays valid. */
export function withList(field: INodeProperties, method: string, typed: string): INodeProperties {
	return inWorkflow({
		...field,
		type: 'resourceLocator',
		default: { mode: 'list', value: '' },
		modes: [
			{
				displayName: 'From List',
				name: 'list',
				type: 'list',
				typeOptions: { searchListMethod: method, searchable: true },
			},
			{ displayName: typed, name: 'text', type: 'string' },
		],
	});
}

export function inWorkflow(field: INodeProperties): INodeProperties {
	return {
		...field,
		displayOptions: { show: { ...field.displayOptions?.show, '@tool': [false] } },
	};
}
