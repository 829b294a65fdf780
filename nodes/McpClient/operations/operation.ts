import type { INodeProperties, INodePropertyOptions } from 'n8n-workflow';
import type { ClientSettings, JsonObject, Run } from '../../mcp';
import type { CallOptions } from '../../shared/callOptions';
import type { NodeValues } from '../../shared/editor/pickers';

/** All that an operation needs to handle one item. */
export interface ItemRequest extends CallOptions, NodeValues {
	run: Run;
	client: ClientSettings;
	/** Whether the output goes to a model, and must fit it. */
	servesAgent: boolean;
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
