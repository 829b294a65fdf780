import type { IExecuteFunctions, ISupplyDataFunctions } from 'n8n-workflow';
import { Run, isObject, textOrNothing, valueAt } from '../../mcp';
import { lifecycleHooks } from './hostInternals';
import { mayUseServersAgain } from './nodesAhead';

type ExecutionContext = IExecuteFunctions | ISupplyDataFunctions;

/** By hooks and by signal: an execution that resumes after waiting has its old id, but new ones. */
const reportsTo = new WeakMap<object, Run>();

function isNewTo(run: Run, reporter: object): boolean {
	const isNew = reportsTo.get(reporter) !== run;
	reportsTo.set(reporter, run);
	return isNew;
}

/** n8n answers a webhook only after these handlers, so they do not wait for the servers to go. */
function endWithExecution(context: ExecutionContext, run: Run): void {
	const hooks = lifecycleHooks(context);
	if (!hooks) return context.onExecutionFinish?.(async () => void run.end());
	run.hold();
	if (!isNewTo(run, hooks)) return;
	const workflow = valueAt(context, 'workflow');
	hooks.addHandler('workflowExecuteAfter', async (outcome) => {
		// Only a node that runs after the wait can learn of the real end. A chat's reply is such a wait.
		const waits = isObject(outcome) && outcome.status === 'waiting';
		if (waits && mayUseServersAgain(workflow, outcome)) run.release();
		else void run.end();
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
export function executionRun(context: ExecutionContext): Run {
	const execution = executionOf(context);
	if (!execution) return Run.brief();
	const { id, signal } = execution;
	const parentId = valueAt(context, 'runExecutionData', 'parentExecution', 'executionId');
	const run = Run.withId(id, textOrNothing(parentId));
	if (signal.aborted) {
		void run.end();
		return run;
	}
	endWithExecution(context, run);
	if (isNewTo(run, signal)) {
		signal.addEventListener('abort', () => void run.end(), { once: true });
	}
	return run;
}

/** For work outside an execution, such as a credential test or a list in the editor. */
export async function inOwnRun<T>(task: (run: Run) => Promise<T>): Promise<T> {
	const run = new Run();
	try {
		return await task(run);
	} finally {
		await run.end();
	}
}
