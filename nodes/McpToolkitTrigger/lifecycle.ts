// For a published node n8n calls `trigger()`, then `poll()` at once and at each of the Poll Times.
// A test in the editor calls only `poll()`.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type {
	INodeExecutionData,
	IPollFunctions,
	ITriggerFunctions,
	ITriggerResponse,
} from 'n8n-workflow';
import { type Mask, type ServerSettings, readOnce } from '../mcp';
import { toNodeError } from '../n8n/errors';
import { inOwnScope } from '../n8n/executionState';
import { processState } from '../util';
import { Listener, chosenChange } from './changes';
import { Listing } from './entries';
import { Poller, newItems, sampleItem } from './newItems';
import { type Context, type Poll, readClient } from './watching';

declare global {
	interface McpToolkitState {
		/** By workflow and node. */
		publishedTriggers?: Map<string, Activation>;
	}
}

/**
 * A published node. n8n 2 registers one that has both `trigger()` and `poll()` twice, side by side:
 * it keeps only one of the two ways to close it, and runs both schedules. So the second registration
 * shares the first one's watcher and outcome, and its polls are left out.
 */
class Activation {
	readonly watcher: Listener | Poller;
	private readonly staticData: object;
	private started?: Promise<void>;
	private firstPoll?: Promise<INodeExecutionData[]>;
	/** Each registration polls once before it sets up its schedule. */
	private firstPollsToCome = 0;
	/** n8n gives each registration one context, for all its polls. */
	private readonly duplicates = new Set<IPollFunctions>();

	constructor(context: ITriggerFunctions) {
		const change = chosenChange(context);
		this.watcher = change ? new Listener(context, change) : new Poller(context);
		this.staticData = context.getWorkflowStaticData('node');
	}

	/** Each publication loads the static data anew. */
	isFor(context: ITriggerFunctions): boolean {
		return context.getWorkflowStaticData('node') === this.staticData;
	}

	async register(): Promise<void> {
		this.firstPollsToCome++;
		if (this.watcher instanceof Listener) await (this.started ??= this.watcher.start());
	}

	async poll(context: IPollFunctions): Promise<INodeExecutionData[]> {
		if (this.duplicates.has(context)) return [];
		if (this.firstPollsToCome > 0) return await this.pollFirst(context);
		const items = await this.watcher.poll(context);
		if (items.length === 0) this.watcher.outages.throwUnreported();
		return items;
	}

	private async pollFirst(context: IPollFunctions): Promise<INodeExecutionData[]> {
		this.firstPollsToCome--;
		if (!this.firstPoll) return await (this.firstPoll = this.watcher.poll(context));
		this.duplicates.add(context);
		await this.firstPoll;
		// Of two equal schedules n8n keeps the one that is set up first, which must not be this one.
		await nextTurn();
		return [];
	}
}

function keyOf(context: Context): string {
	return `${context.getWorkflow().id} ${context.getNode().name}`;
}

export async function activate(context: ITriggerFunctions): Promise<ITriggerResponse> {
	const key = keyOf(context);
	const published = (processState().publishedTriggers ??= new Map<string, Activation>());
	const known = published.get(key);
	const activation = known?.isFor(context) ? known : new Activation(context);
	published.set(key, activation);
	const closeFunction = async (): Promise<void> => {
		if (published.get(key) === activation) published.delete(key);
		await activation.watcher.close();
	};
	try {
		await activation.register();
	} catch (error) {
		await closeFunction();
		throw error;
	}
	return { closeFunction };
}

/** What the server has now, as if all of it had just come. The memory is neither read nor changed. */
async function testEvent({ context, scope, client }: Poll): Promise<INodeExecutionData[]> {
	const change = chosenChange(context);
	if (!change) return await sampleItem(new Listing({ context, scope, client }));
	const sample = async (server: ServerSettings) =>
		await change.describe(await readOnce(scope, server, change.subject(client)));
	const outcomes = await Promise.allSettled(change.servers(client).map(sample));
	const items = outcomes.flatMap((one) => (one.status === 'fulfilled' ? (one.value ?? []) : []));
	const failure = outcomes.find((one) => one.status === 'rejected');
	if (failure && items.length === 0) throw failure.reason;
	return items;
}

export async function poll(context: IPollFunctions): Promise<INodeExecutionData[]> {
	const isTest = context.getMode() === 'manual';
	const activation = isTest ? undefined : processState().publishedTriggers?.get(keyOf(context));
	if (activation) return await activation.poll(context);
	// n8n's optional durable scheduler may poll in another process than the one that listens.
	if (!isTest && chosenChange(context)) return [];
	let mask: Mask | undefined;
	try {
		const client = await readClient(context);
		mask = client.mask;
		return await inOwnScope(async (scope) => {
			if (isTest) return await testEvent({ context, scope, client });
			const warn = (gap: Error): void => context.__emitError(gap);
			return await newItems(new Listing({ context, scope, client }), warn);
		});
	} catch (error) {
		throw toNodeError(context.getNode(), error, 0, mask);
	}
}
