import type { INodeExecutionData, IPollFunctions, ITriggerFunctions } from 'n8n-workflow';
import { type ClientSettings, Run, endUnusedShared } from '../mcp';
import { toNodeError } from '../shared/errors';
import { isPublishedByHand, readClient } from './context';
import { itemMemory, newItems } from './newItems';
import { Outages } from './outages';

const PART = 'tool';

/** A published New Items. Each poll has connections of its own, as an execution has. */
export class Poller {
	readonly outages: Outages;
	private underWay?: { run: Run; items: Promise<unknown> };
	private client?: ClientSettings;

	constructor(context: ITriggerFunctions) {
		this.outages = new Outages(context, 0);
	}

	/** A poll that falls due during the one before is left out. */
	async poll(context: IPollFunctions): Promise<INodeExecutionData[]> {
		if (this.underWay) return [];
		const run = new Run();
		const items = this.ask(context, run);
		this.underWay = { run, items };
		try {
			return await items;
		} finally {
			this.underWay = undefined;
			void run.end();
		}
	}

	async close(): Promise<void> {
		await Promise.allSettled([this.underWay?.run.end(), this.underWay?.items]);
		endUnusedShared(this.client?.servers ?? []);
	}

	private async ask(context: IPollFunctions, run: Run): Promise<INodeExecutionData[]> {
		try {
			this.client = await readClient(context);
			const items = await newItems(context, run, this.client);
			this.outages.noteSuccess(PART);
			return items;
		} catch (cause) {
			if (run.signal.aborted) return [];
			const error = toNodeError(context.getNode(), cause, 0, this.client?.mask);
			// n8n saves the memory on publishing and then only with an event, so the first poll must work.
			if (itemMemory(context).isEmpty && isPublishedByHand(context)) throw error;
			this.outages.noteFailure(PART, cause, this.client?.mask);
			return [];
		}
	}
}
