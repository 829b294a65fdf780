import type { IExecuteFunctions, ISupplyDataFunctions } from 'n8n-workflow';
import { ConnectionScope } from '../mcp';
import { isObject, processState, valueAt } from '../util';
import { ifPresent, readHost } from './host';
import { mayUseServersAgain } from './nodesAhead';

export type ExecutionContext = IExecuteFunctions | ISupplyDataFunctions;

declare global {
	/**
	 * What the layers keep for one execution. Each owner declares its own member beside its code, and
	 * fills it with `executionState(context).members.name ??= …`. All the execution's nodes share it.
	 */
	// eslint-disable-next-line @typescript-eslint/no-empty-object-type
	interface McpToolkitExecutionMembers {}

	interface McpToolkitState {
		/** Weak, as a waiting execution may never resume: its state then goes with its connections. */
		executions?: WeakMap<ConnectionScope, ExecutionState>;
	}
}

/** All that lasts for an execution. It is in memory, so a wait or another worker may lose it. */
export class ExecutionState {
	readonly members: McpToolkitExecutionMembers = {};
	/** An execution that resumes after a wait has its old id, but a new signal and new hooks. */
	private watched?: WeakRef<AbortSignal>;

	/** @param id Absent outside an execution, where the state serves one caller alone. */
	constructor(
		readonly scope: ConnectionScope,
		readonly id?: string,
	) {}

	/** n8n answers a webhook only after these handlers, so they do not wait for the servers to go. */
	endWith(context: ExecutionContext, signal: AbortSignal): void {
		const { scope } = this;
		if (signal.aborted) return void scope.end();
		const host = readHost(context);
		const hooks = ifPresent(host.hooks);
		if (hooks) scope.hold();
		if (this.watched?.deref() === signal) return;
		this.watched = new WeakRef(signal);
		signal.addEventListener('abort', () => void scope.end(), { once: true });
		if (!hooks) return context.onExecutionFinish?.(async () => void scope.end());
		const workflow = valueAt(context, 'workflow');
		hooks.addHandler('workflowExecuteAfter', async (outcome) => {
			// Only a node that runs after the wait can learn of the real end. A chat's reply is such a wait.
			const waits = isObject(outcome) && outcome.status === 'waiting';
			if (waits && mayUseServersAgain(workflow, outcome)) scope.release();
			else void scope.end();
		});
	}
}

/** The MCP Server Trigger uses tools before its execution starts or, on a worker, after it ends. */
export function executionOf(
	context: ExecutionContext,
): { id: string; signal: AbortSignal } | undefined {
	const id = context.getExecutionId();
	const signal = context.getExecutionCancelSignal();
	return id && signal ? { id, signal } : undefined;
}

/** Outside an execution each call gives a new state, whose connections close soon after their use. */
export function executionState(context: ExecutionContext): ExecutionState {
	const execution = executionOf(context);
	if (!execution) return new ExecutionState(ConnectionScope.brief());
	const scope = ConnectionScope.withId(execution.id, readHost(context).parentExecutionId);
	const states = (processState().executions ??= new WeakMap());
	const state = states.get(scope) ?? new ExecutionState(scope, execution.id);
	states.set(scope, state);
	state.endWith(context, execution.signal);
	return state;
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
