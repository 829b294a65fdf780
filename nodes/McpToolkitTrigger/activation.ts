import { setImmediate as nextTurn } from 'node:timers/promises';
import type { INodeExecutionData, IPollFunctions, ITriggerFunctions } from 'n8n-workflow';
import { chosenChange } from './changes';
import { Listener } from './listener';
import { Poller } from './poller';

/**
 * A published node. n8n 2 registers one that has both `trigger()` and `poll()` twice, side by side:
 * it keeps only one of the two ways to close it, and runs both schedules. So the second registration
 * shares the first one's watcher and outcome, and its polls are left out.
 */
export class Activation {
	private readonly watcher: Listener | Poller;
	private readonly staticData: object;
	private started?: Promise<void>;
	private firstPoll?: Promise<INodeExecutionData[]>;
	/** Each registration polls once before it sets up its schedule. */
	private firstPollsToCome = 0;
	private readonly doubles = new WeakSet<IPollFunctions>();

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
		if (this.doubles.has(context)) return [];
		if (this.firstPollsToCome > 0) return await this.pollFirst(context);
		const items = await this.watcher.poll(context);
		this.watcher.outages.throwHeld();
		return items;
	}

	async close(): Promise<void> {
		await this.watcher.close();
	}

	private async pollFirst(context: IPollFunctions): Promise<INodeExecutionData[]> {
		this.firstPollsToCome--;
		if (!this.firstPoll) return await (this.firstPoll = this.watcher.poll(context));
		this.doubles.add(context);
		await this.firstPoll;
		// Of two equal schedules n8n keeps the one that is set up first, which must not be this one.
		await nextTurn();
		return [];
	}
}
