import type { ConnectionScope } from '../mcp';
import { type ExecutionContext, executionState } from './executionState';

export { executionOf, inOwnScope } from './executionState';

/** The owner of this execution's connections, which ends with it. */
export function executionScope(context: ExecutionContext): ConnectionScope {
	return executionState(context).scope;
}
