// Retry On Fail makes n8n run the whole node again. Items that finished must not run with it.
import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { nodeOf } from '../../n8n/nodeOf';
import type { Restarts } from './restarts';
import type { Fate } from './whichRan';

/** What has come of each item, by its index. */
export interface Ledger {
	fates: Fate[];
	/** Of the items that have finished. */
	outputs: Map<number, INodeExecutionData[]>;
	restarts: Restarts;
}

/** n8n hands the same object to each try, and a new one to each round of a loop. */
const byInput = new WeakMap<object, Ledger>();

/** That of the try before, or else an empty one. */
export function ledgerOf(context: IExecuteFunctions): Ledger {
	const input = context.getExecuteData();
	const ledger = byInput.get(input) ?? {
		fates: new Array<Fate>(context.getInputData().length).fill('not-run'),
		outputs: new Map(),
		restarts: new Map(),
	};
	if (nodeOf(context).retryOnFail) byInput.set(input, ledger);
	return ledger;
}
