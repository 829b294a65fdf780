import type { IExecuteFunctions, INode, ISupplyDataFunctions } from 'n8n-workflow';
import { ConnectionScope } from '../mcp';
import { type JsonObject, isObject, processState, valueAt } from '../util';
import { type Host, Unavailable, ifPresent, need, nodeOf, readHost } from './host';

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

const OUR_NODES = /\.mcp(Client|ClientTool|Toolkit)$/;

/** Whether a node of this package can run after a wait. Where n8n does not say, one can. */
function mayUseServersAgain(host: Host): boolean {
	const [workflow, pending] = [ifPresent(host.workflow), ifPresent(host.pendingNodes)];
	if (!workflow || !pending) return true;
	const ahead = new Set(pending);
	// The loop also visits what it adds: the nodes that follow, and the sub-nodes of each.
	for (const name of ahead) {
		const node = workflow.node(name);
		if (!node || OUR_NODES.test(node.type)) return true;
		const earlier = workflow.parents(name, 'main');
		const subNodes = workflow.parents(name).filter((parent) => !earlier.includes(parent));
		for (const next of [...workflow.children(name), ...subNodes]) ahead.add(next);
	}
	return false;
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
		const addHook = ifPresent(host.addHook);
		if (addHook) scope.hold();
		if (this.watched?.deref() === signal) return;
		this.watched = new WeakRef(signal);
		if (ifPresent(host.flowData)) scope.saveMarksIn(executionNotes(context, 'servers'));
		signal.addEventListener('abort', () => void scope.end(), { once: true });
		if (!addHook) return context.onExecutionFinish?.(async () => void scope.end());
		addHook('workflowExecuteAfter', async (outcome: unknown) => {
			// Only a node that runs after the wait can learn of the real end. A chat's reply is such a wait.
			const waits = isObject(outcome) && outcome.status === 'waiting';
			if (waits && mayUseServersAgain(host)) scope.keepWhileWaiting();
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

function notesIn(owner: JsonObject, key: string): JsonObject {
	const notes = owner[key];
	return isObject(notes) ? notes : (owner[key] = {});
}

/** Unlike the state's members, these are JSON that n8n saves with the execution, over a wait too. */
export function executionNotes(context: object, topic: string): JsonObject {
	const flow = need(readHost(context).flowData, "keeping track of an agent's files and results");
	return notesIn(flow, `mcpToolkit.${topic}`);
}

const CALL_COUNTS = 'mcpToolkitCalls';

const NO_EXECUTION = new Unavailable(
	'n8n runs this call outside any execution, as its Agents do, so there is nothing to count it in. Use a credential without that limit here, or use the AI Agent node in a workflow.',
);

/** What Max Calls counts in: the execution, a request to the MCP Server Trigger, or one poll. */
export function callCounts(context: { getNode(): INode; getExecutionId?(): string }): JsonObject {
	if (nodeOf(context).type.endsWith('.mcpToolkitTrigger')) return {};
	const host = readHost(context);
	// n8n makes this entry anew for each request, and never saves it.
	const request = ifPresent(host.running)?.executeData;
	if (request && String(valueAt(request, 'node', 'type')).endsWith('.mcpTrigger'))
		return notesIn(request, CALL_COUNTS);
	const flow = context.getExecutionId?.() ? host.flowData : NO_EXECUTION;
	return notesIn(need(flow, "the credential's Max Calls per Execution"), CALL_COUNTS);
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
