import type { ISupplyDataFunctions } from 'n8n-workflow';
import { ConnectionScope } from '../mcp';
import { executionOf, executionScope, inOwnScope } from '../n8n/executionScope';

/** The run behind a set of supplied tools. */
export interface RunLease {
	use<T>(task: (scope: ConnectionScope) => Promise<T>): Promise<T>;
	close(): Promise<void>;
}

/** Lasts for one request. A call that outlasts the request finishes, and a later one gets its own run. */
function requestLease(): RunLease {
	const scope = ConnectionScope.forRequest();
	let users = 0;
	let isClosed = false;
	const endIfUnused = async (): Promise<void> => {
		if (isClosed && users === 0) await scope.end();
	};
	return {
		async use(task) {
			if (scope.signal.aborted) return await inOwnScope(task);
			users++;
			try {
				return await task(scope);
			} finally {
				users--;
				await endIfUnused();
			}
		},
		async close() {
			isClosed = true;
			await endIfUnused();
		},
	};
}

/** n8n says when it is done with supplied tools, so they need not idle out as a brief run does. */
export function leaseRun(context: ISupplyDataFunctions): RunLease {
	if (!executionOf(context)) return requestLease();
	return { use: async (task) => await task(executionScope(context)), close: async () => {} };
}
