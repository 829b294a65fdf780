import type { IExecuteFunctions, ISupplyDataFunctions } from 'n8n-workflow';
import { Run } from '../mcp/connection/run';
import { isObject } from '../mcp/json';

type ExecutionContext = IExecuteFunctions | ISupplyDataFunctions;

/** An execution that resumes after waiting has the same id, but new hooks and a new signal. */
const watchedBy = new WeakMap<Run, WeakRef<object>>();

/** n8n's own `onExecutionFinish` is missing from 1.x and is silent when an execution waits. */
function lifecycleHooks(
	context: object,
): { addHandler(name: string, handler: (run: unknown) => Promise<void>): void } | undefined {
	const additionalData = 'additionalData' in context ? context.additionalData : undefined;
	const hooks = isObject(additionalData) ? additionalData.hooks : undefined;
	if (!isObject(hooks) || typeof hooks.addHandler !== 'function') return undefined;
	return { addHandler: hooks.addHandler.bind(hooks) };
}

function watch(context: ExecutionContext, run: Run): void {
	const hooks = lifecycleHooks(context);
	if (!hooks) return context.onExecutionFinish?.(async () => await run.end());
	run.hold();
	hooks.addHandler('workflowExecuteAfter', async (outcome) => {
		if (isObject(outcome) && outcome.status === 'waiting') run.release();
		else await run.end();
	});
}

/** The run that owns this execution's connections, and ends with it. */
export function executionRun(context: ExecutionContext): Run {
	const run = Run.withId(context.getExecutionId());
	const signal = context.getExecutionCancelSignal();
	if (signal?.aborted) {
		void run.end();
	} else if (!signal || watchedBy.get(run)?.deref() !== signal) {
		watch(context, run);
		signal?.addEventListener('abort', () => void run.end(), { once: true });
		if (signal) watchedBy.set(run, new WeakRef(signal));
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
