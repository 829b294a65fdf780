// What the operations share: their shape, the field Output, and what goes out beside a result.
import type {
	IExecuteFunctions,
	INodeExecutionData,
	INodeProperties,
	INodePropertyOptions,
	ISupplyDataFunctions,
} from 'n8n-workflow';
import type { AgentSettings } from '../../agent/runtime';
import { dataOf } from '../../data/resultData';
import type { ResultRequest, Row } from '../../data/rows';
import {
	type ClientSettings,
	type ConnectionScope,
	type Outcome,
	describeDeclined,
} from '../../mcp';
import type { CallOptions } from '../../n8n/callOptions';
import { type NodeValues, inStep } from '../../n8n/editor/pickers';
import { withVersionDefaults } from '../../n8n/versionDefaults';
import { Fault, type JsonObject, LIMITS, shorten } from '../../util';
import type { Batch, Sending } from '../batch/batch';

/** All that an operation needs to handle one item. */
export interface ItemRequest extends Pick<CallOptions, 'answers'>, NodeValues {
	context: IExecuteFunctions | ISupplyDataFunctions;
	scope: ConnectionScope;
	client: ClientSettings;
}

export type AgentRequest = ItemRequest & AgentSettings;

export interface StepRequest extends ItemRequest, ResultRequest, Sending {
	context: IExecuteFunctions;
	/** Every request to a server goes through it. */
	batch: Batch;
}

export interface Operation {
	option: INodePropertyOptions & { value: string };
	/** What a model is told about the node as a tool. */
	toolDescription: string;
	/** Shown only for this operation. */
	fields: INodeProperties[];
	/** Execute Tool has neither of these two: its callers import them, so n8n's start loads less. */
	inStep?(request: StepRequest): Promise<Row[]>;
	/** What a model gets. An agent is refused any other operation without it. */
	forAgent?(request: AgentRequest): Promise<JsonObject>;
	/** In place of both, for a step that reads no credential and handles all its items itself. */
	withoutServer?(context: IExecuteFunctions): INodeExecutionData[];
}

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
		...field,
		type: field.type === 'json' ? 'json' : 'string',
		default: `={{ $fromAI(${args.map((text) => `'${text}'`).join(', ')}) }}`,
		displayOptions: { show: { '@tool': [true] } },
	};
}

export const outputFields = withVersionDefaults(
	inStep({
		displayName: 'Output',
		name: 'output',
		type: 'options',
		noDataExpression: true,
		options: [
			{
				name: 'Data',
				value: 'data',
				description: 'One item for each row, and files as binary data',
			},
			{ name: 'Full Result', value: 'result', description: "The server's answer as it was sent" },
		],
		default: 'data',
	}),
);

export function wantsData({ parameter }: NodeValues): boolean {
	return parameter('output') === 'data';
}

/** What an item or a model is told beside the result. */
export function notesOf({ declined, restarted }: Outcome): JsonObject {
	return {
		...(declined.length > 0 && { declinedQuestions: declined }),
		...(restarted !== undefined && { serverRestarted: restarted }),
	};
}

/**
 * A question of the server that the node declined must not pass for success. Under Output: Data the
 * item fails, as a reply such as "not confirmed" would go on as if it were a row.
 */
export function checkAnswered(request: StepRequest, { result, declined }: Outcome): void {
	if (declined.length === 0) return;
	const report = describeDeclined(declined);
	if (wantsData(request) && declined.some(({ mayBeForAnotherCall }) => !mayBeForAnotherCall)) {
		const reply = request.client.mask(JSON.stringify(dataOf(result).value ?? {}));
		throw new Fault(
			'not-allowed',
			`${report}\nWithout an answer, the server replied: ${shorten(reply, LIMITS.quotedCharacters)}\nTo go on with such a reply, set Output to Full Result.`,
			undefined,
			{ declined },
		);
	}
	request.reporter.hint('unanswered', request.client.mask(report));
}
