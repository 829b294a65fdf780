import type { LRUCache } from 'lru-cache';
import type {
	IExecuteFunctions,
	INodeExecutionData,
	INodeProperties,
	INodePropertyOptions,
	ISupplyDataFunctions,
} from 'n8n-workflow';
import type { AgentFiles } from '../../agent/agentFiles';
import type { ResultRequest, Row } from '../../data/outputItems';
import type { Catalogue, ClientSettings, ConnectionScope } from '../../mcp';
import type { CallOptions } from '../../n8n/callOptions';
import type { NodeValues } from '../../n8n/editor/pickers';
import type { JsonObject } from '../../util';
import type { Batch } from '../batch/batch';

/** All that an operation needs to handle one item. */
export interface ItemRequest extends CallOptions, NodeValues {
	context: IExecuteFunctions | ISupplyDataFunctions;
	/** The index of the input item. */
	item: number;
	scope: ConnectionScope;
	client: ClientSettings;
}

export interface AgentRequest extends ItemRequest {
	files: AgentFiles;
}

export interface StepRequest extends ItemRequest, ResultRequest {
	context: IExecuteFunctions;
	/** The node's Options, for this item. */
	options: JsonObject;
	retries: number;
	/** Every request to a server goes through it. */
	batch: Batch;
	cache: StepCache;
}

/** What the items of one run of a step share, so that a server is not asked again for each. */
export interface StepCache {
	lastListed?: { client: ClientSettings; catalogue: Catalogue };
	/** By tool and servers, the form's field for each parameter. */
	toolFields: LRUCache<string, Map<string, JsonObject>>;
}

interface Described {
	option: INodePropertyOptions & { value: string };
	/** What a model is told about the node as a tool. */
	toolDescription: string;
	/** Shown only for this operation. */
	fields: INodeProperties[];
}

interface ServerOperation extends Described {
	/** Execute Tool has neither function, as its code would then load when n8n starts. */
	inStep?(request: StepRequest): Promise<Row[]>;
	/** What a model gets. An agent is refused any other operation without it. */
	forAgent?(request: AgentRequest): Promise<JsonObject>;
}

/** A step that reads no credential, and handles all its items itself. */
interface LocalOperation extends Described {
	withoutServer(context: IExecuteFunctions): Promise<INodeExecutionData[]>;
}

export type Operation = ServerOperation | LocalOperation;

/** A deep copy: the client caches a server's lists, and the next node may change its input in place. */
export function detached(json: JsonObject): JsonObject {
	return JSON.parse(JSON.stringify(json));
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
