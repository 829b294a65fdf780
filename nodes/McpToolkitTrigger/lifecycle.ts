// For a published node n8n calls `trigger()`, then `poll()` at once and at each of the Poll Times.
// A test in the editor calls only `poll()`.
import type {
	INodeExecutionData,
	IPollFunctions,
	ITriggerFunctions,
	ITriggerResponse,
} from 'n8n-workflow';
import type { ClientSettings } from '../mcp';
import { toNodeError } from '../n8n/errors';
import { inOwnScope } from '../n8n/executionScope';
import { Activation } from './activation';
import { chosenChange } from './changes';
import { type Context, readClient } from './context';
import { newItems } from './newItems';
import { testEvent } from './testEvent';

declare global {
	var mcpToolkitTriggers: Map<string, Activation> | undefined;
}

/** On globalThis, as installing or updating a package makes n8n load this file again. */
const published = (globalThis.mcpToolkitTriggers ??= new Map<string, Activation>());

function keyOf(context: Context): string {
	return `${context.getWorkflow().id} ${context.getNode().name}`;
}

export async function activate(context: ITriggerFunctions): Promise<ITriggerResponse> {
	const key = keyOf(context);
	const known = published.get(key);
	const activation = known?.isFor(context) ? known : new Activation(context);
	published.set(key, activation);
	const closeFunction = async (): Promise<void> => {
		if (published.get(key) === activation) published.delete(key);
		await activation.close();
	};
	try {
		await activation.register();
	} catch (error) {
		await closeFunction();
		throw error;
	}
	return { closeFunction };
}

async function once(context: IPollFunctions, ask: typeof testEvent): Promise<INodeExecutionData[]> {
	let known: ClientSettings | undefined;
	try {
		const client = (known = await readClient(context));
		return await inOwnScope(async (scope) => await ask(context, scope, client));
	} catch (error) {
		throw toNodeError(context.getNode(), error, 0, known?.mask);
	}
}

export async function poll(context: IPollFunctions): Promise<INodeExecutionData[]> {
	if (context.getMode() === 'manual') return await once(context, testEvent);
	const activation = published.get(keyOf(context));
	if (activation) return await activation.poll(context);
	// n8n's optional durable scheduler may poll in another process than the one that listens.
	return chosenChange(context) ? [] : await once(context, newItems);
}
