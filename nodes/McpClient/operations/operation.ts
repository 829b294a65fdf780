import type { INodeProperties, INodePropertyOptions } from 'n8n-workflow';
import type { ClientSettings } from '../../mcp/config/settings';
import type { Run } from '../../mcp/connection/run';
import { type JsonObject, isObject } from '../../mcp/json';
import type { CallOptions } from '../../shared/callOptions';

/** All that an operation needs to handle one item. */
export interface ItemRequest extends CallOptions {
	run: Run;
	client: ClientSettings;
	/** Whether the output goes to a model, and must fit it. */
	servesAgent: boolean;
	parameter(name: string): unknown;
	/** The node's parameters as they were entered, before expressions are evaluated. */
	entered: JsonObject;
}

export interface ItemOutput {
	json: JsonObject;
	/** Content blocks, of which the binary ones are attached to the item. */
	blocks?: JsonObject[];
}

export interface Operation {
	option: INodePropertyOptions & { value: string };
	/** What a model is told about the node as a tool. */
	toolDescription: string;
	/** Shown only for this operation. */
	fields: INodeProperties[];
	execute(request: ItemRequest): Promise<ItemOutput>;
}

/** A parameter that is a plain string, or the value of a picker. */
export function textParameter(request: Pick<ItemRequest, 'parameter'>, name: string): string {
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

/** The field as the agent tool has it, where the model fills it unless the user says otherwise. */
export function filledByModel(
	field: INodeProperties,
	key: string,
	guidance: string,
	fallback?: string,
): INodeProperties {
	const args = [key, guidance, 'string', ...(fallback === undefined ? [] : [fallback])];
	return {
		displayName: field.displayName,
		name: field.name,
		description: field.description,
		required: field.required,
		type: field.type === 'json' ? 'json' : 'string',
		default: `={{ $fromAI(${args.map((text) => `'${text}'`).join(', ')}) }}`,
		displayOptions: { show: { '@tool': [true] } },
	};
}
