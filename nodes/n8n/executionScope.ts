import type { IExecuteFunctions, ISupplyDataFunctions } from 'n8n-workflow';
import { ConnectionScope } from '../mcp';
import { isObject, textOrNothing, valueAt } from '../util';
import { lifecycleHooks } from './hostInternals';
import { mayUseServersAgain } from './nodesAhead';

type ExecutionContext = IExecuteFunctions | ISupplyDataFunctions;

/** By hooks and by signal: an execution that resumes after waiting has its old id, but new ones. */
const reportsTo = new WeakMap<object, ConnectionScope>();

function isNewTo(scope: ConnectionScope, reporter: object): boolean {
	const isNew = reportsTo.get(reporter) !== scope;
	reportsTo.set(reporter, scope);
	return isNew;
}

/** n8n answers a webhook only after these handlers, so they do not wait for the servers to go. */
function endWithExecution(context: ExecutionContext, scope: ConnectionScope): void {
	const hooks = lifecycleHooks(context);
	if (!hooks) return context.onExecutionFinish?.(async () => void scope.end());
	scope.hold();
	if (!isNewTo(scope, hooks)) return;
	const workflow = valueAt(context, 'workflow');
	hooks.addHandler('workflowExecuteAfter', async (outcome) => {
		// Only a node that runs after the wait can learn of the real end. A chat's reply is such a wait.
		const waits = isObject(outcome) && outcome.status === 'waiting';
		if (waits && mayUseServersAgain(workflow, outcome)) scope.release();
		else void scope.end();
	});
}

/** The MCP Server Trigger uses tools before its execution starts or, on a worker, after it ends. */
export function executionOf(
	context: ExecutionContext,
): { id: string; signal: AbortSignal } | undefined {
	const id = context.getExecutionId();
	const signal = context.getExecutionCancelSignal();
	return id && signal ? { id, signal } : undefined;
}

/** The run that owns this execution's connections, and ends with it. */
export function executionScope(context: ExecutionContext): ConnectionScope {
	const execution = executionOf(context);
	if (!execution) return ConnectionScope.brief();
	const { id, signal } = execution;
	const parentId = valueAt(context, 'runExecutionData', 'parentExecution', 'executionId');
	const scope = ConnectionScope.withId(id, textOrNothing(parentId));
	if (signal.aborted) {
		void scope.end();
		return scope;
	}
	endWithExecution(context, scope);
	if (isNewTo(scope, signal)) {
		signal.addEventListener('abort', () => void scope.end(), { once: true });
	}
	return scope;
}

/** For work outside an execution, such as a credential test or a list in the editor. */
export async function inOwnScope<T>(task: (scope: ConnectionScope) => Promise<T>): Promise<T> {
	const scope = new ConnectionScope();
	try {
		return await task(scope);
	} finally {
		await scope.end();
	}
}
