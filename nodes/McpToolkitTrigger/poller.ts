import type { INodeExecutionData, IPollFunctions, ITriggerFunctions } from 'n8n-workflow';
import { type ClientSettings, ConnectionScope, endUnusedShared } from '../mcp';
import { toNodeError } from '../n8n/errors';
import { isPublishedByHand, readClient } from './context';
import { itemMemory, newItems } from './newItems';
import { Outages } from './outages';

const PART = 'tool';

/** A published New Items. Each poll has connections of its own, as an execution has. */
export class Poller {
	readonly outages: Outages;
	private underWay?: { scope: ConnectionScope; items: Promise<unknown> };
	private client?: ClientSettings;

	constructor(context: ITriggerFunctions) {
		this.outages = new Outages(context, 0);
	}

	/** A poll that falls due during the one before is left out. */
	async poll(context: IPollFunctions): Promise<INodeExecutionData[]> {
		if (this.underWay) return [];
		const scope = new ConnectionScope();
		const items = this.ask(context, scope);
		this.underWay = { scope, items };
		try {
			return await items;
		} finally {
			this.underWay = undefined;
			void scope.end();
		}
	}

	async close(): Promise<void> {
		await Promise.allSettled([this.underWay?.scope.end(), this.underWay?.items]);
		endUnusedShared(this.client?.servers ?? []);
	}

	private async ask(
		context: IPollFunctions,
		scope: ConnectionScope,
	): Promise<INodeExecutionData[]> {
		try {
			this.client = await readClient(context);
			const items = await newItems(context, scope, this.client);
			this.outages.noteSuccess(PART);
			return items;
		} catch (cause) {
			if (scope.signal.aborted) return [];
			const error = toNodeError(context.getNode(), cause, 0, this.client?.mask);
			// n8n saves the memory on publishing and then only with an event, so the first poll must work.
			if (itemMemory(context).isEmpty && isPublishedByHand(context)) throw error;
			this.outages.noteFailure(PART, cause, this.client?.mask);
			return [];
		}
	}
}
