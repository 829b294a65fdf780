import type { IExecuteFunctions, ISupplyDataFunctions } from 'n8n-workflow';
import { Run } from '../mcp/connection/run';
import { isObject } from '../mcp/json';
import { lifecycleHooks } from './hostInternals';

type ExecutionContext = IExecuteFunctions | ISupplyDataFunctions;

/** By hooks and by signal: an execution that resumes after waiting has its old id, but new ones. */
const reportsTo = new WeakMap<object, Run>();

function isNewTo(run: Run, reporter: object): boolean {
	const isNew = reportsTo.get(reporter) !== run;
	reportsTo.set(reporter, run);
	return isNew;
}

function endWithExecution(context: ExecutionContext, run: Run): void {
	const hooks = lifecycleHooks(context);
	if (!hooks) return context.onExecutionFinish?.(async () => await run.end());
	run.hold();
	if (!isNewTo(run, hooks)) return;
	hooks.addHandler('workflowExecuteAfter', async (outcome) => {
		if (isObject(outcome) && outcome.status === 'waiting') run.release();
		else await run.end();
	});
}

/** The run that owns this execution's connections, and ends with it. */
export function executionRun(context: ExecutionContext): Run {
	const id = context.getExecutionId();
	const signal = context.getExecutionCancelSignal();
	// MCP Server Trigger calls its tools before there is an execution or, on a worker, after its end.
	if (!id || !signal) return Run.brief();
	const run = Run.withId(id);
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
