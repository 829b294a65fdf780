// For a published node n8n calls `trigger()`, then `poll()` at once and at each of the Poll Times.
// A test in the editor calls only `poll()`.
import type {
	INodeExecutionData,
	IPollFunctions,
	ITriggerFunctions,
	ITriggerResponse,
} from 'n8n-workflow';
import type { ClientSettings } from '../mcp';
import { toNodeError } from '../shared/errors';
import { inOwnRun } from '../shared/host/executionRun';
import { chosenChange } from './changes';
import { type Context, readClient } from './context';
import { Listener } from './listener';
import { newItems } from './newItems';
import { Poller } from './poller';
import { testEvent } from './testEvent';

interface Published {
	watcher: Listener | Poller;
	hasPolled: boolean;
}

declare global {
	var mcpToolkitTriggers: Map<string, Published> | undefined;
}

/** On globalThis, as installing or updating a package makes n8n load this file again. */
const published = (globalThis.mcpToolkitTriggers ??= new Map<string, Published>());

function keyOf(context: Context): string {
	return `${context.getWorkflow().id} ${context.getNode().name}`;
}

export async function activate(context: ITriggerFunctions): Promise<ITriggerResponse> {
	const key = keyOf(context);
	const change = chosenChange(context);
	const watcher = change ? new Listener(context, change) : new Poller(context);
	if (watcher instanceof Listener) await watcher.start();
	published.set(key, { watcher, hasPolled: false });
	return {
		async closeFunction() {
			if (published.get(key)?.watcher === watcher) published.delete(key);
			await watcher.close();
		},
	};
}

async function once(context: IPollFunctions, ask: typeof testEvent): Promise<INodeExecutionData[]> {
	let known: ClientSettings | undefined;
	try {
		const client = (known = await readClient(context));
		return await inOwnRun(async (run) => await ask(context, run, client));
	} catch (error) {
		throw toNodeError(context.getNode(), error, 0, known?.mask);
	}
}

export async function poll(context: IPollFunctions): Promise<INodeExecutionData[]> {
	if (context.getMode() === 'manual') return await once(context, testEvent);
	const node = published.get(keyOf(context));
	// n8n's optional durable scheduler may poll in another process than the one that listens.
	if (!node) return chosenChange(context) ? [] : await once(context, newItems);
	const isActivation = !node.hasPolled;
	node.hasPolled = true;
	const items = await node.watcher.poll(context);
	if (!isActivation) node.watcher.outages.throwHeld();
	return items;
}
