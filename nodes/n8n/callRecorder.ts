// The call budget, the audit line and the warnings of a node's calls.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { IExecuteFunctions } from 'n8n-workflow';
import { type CallRecord, type CallRecorder, argumentsForLog, auditLine, outcomeOf } from '../mcp';
import { Fault, type JsonObject, valueAt } from '../util';
import { escapeHtml } from './editor/inertText';
import { type ExecutionContext, callCounts, executionState } from './executionState';
import { ifPresent, nodeOf, readHost } from './host';
import { showAsSent } from './workarounds/toolLog';

/** What a node's context offers whether it runs, supplies tools, polls or fills a list. */
export type RecorderContext = Pick<IExecuteFunctions, 'getNode' | 'getWorkflow' | 'logger'> &
	Partial<Pick<IExecuteFunctions, 'getExecutionId'>>;

/** One call as the node sees it, which may be refused before it reaches `callTool`. */
export interface Attempt {
	/** Read only after a failure. */
	tool(): unknown;
	/** For a model's call, the context whose run stands for it in the execution's log. */
	toolRun?: object;
}

declare global {
	interface McpToolkitExecutionMembers {
		warnings?: Set<string>;
	}
}

const attempts = new AsyncLocalStorage<Attempt & { isRecorded: boolean }>();

/** As opposed to a trigger or a list in the editor. */
function takesItems(context: object): context is ExecutionContext {
	return 'getInputData' in context;
}

function credentialIdOf(context: RecorderContext, type?: string): string | undefined {
	const { credentials = {} } = nodeOf(context);
	return (type ? credentials[type] : Object.values(credentials)[0])?.id ?? undefined;
}

/** A setting that cannot be read turns the line on, without arguments. */
function auditLevel(): 'off' | 'calls' | 'arguments' {
	const level = process.env.N8N_NODES_MCP_AUDIT?.replace(/["'\s]/g, '').toLowerCase();
	if (!level || ['off', 'false', 'none', 'no', '0'].includes(level)) return 'off';
	return level === 'arguments' ? level : 'calls';
}

function audit(context: RecorderContext, call: CallRecord, credentialType?: string): void {
	const level = auditLevel();
	if (level === 'off') return;
	const where = {
		executionId: context.getExecutionId?.(),
		workflowId: context.getWorkflow().id,
		node: nodeOf(context).name,
		credentialId: credentialIdOf(context, credentialType),
	};
	context.logger.info(`mcp-call ${auditLine(where, call, level === 'arguments')}`);
}

/** Runs the task, and writes the audit line if it is refused before `callTool` could. */
export async function asOneCall<T>(
	context: RecorderContext,
	given: Attempt,
	task: () => Promise<T>,
): Promise<T> {
	if (!given.toolRun && auditLevel() === 'off') return await task();
	const attempt = { ...given, isRecorded: false };
	try {
		return await attempts.run(attempt, task);
	} catch (cause) {
		if (!attempt.isRecorded && cause instanceof Fault)
			audit(context, { tool: attemptedTool(attempt), ms: 0, ...outcomeOf(cause) });
		throw cause;
	}
}

/** Empty where reading the name is what failed. */
export function attemptedTool({ tool }: Attempt): string {
	try {
		const name = tool();
		return String(valueAt(name, 'value') ?? name ?? '');
	} catch {
		return '';
	}
}

/** Whether the node has yet to give this warning in this execution. From now on it has. */
export function isNewWarning(context: ExecutionContext, message: string, run?: number): boolean {
	const given = (executionState(context).members.warnings ??= new Set());
	const key = JSON.stringify([nodeOf(context).name, run, message]);
	return !given.has(key) && Boolean(given.add(key));
}

export function callRecorder(
	context: RecorderContext,
	credentialType: string,
	maxCalls: unknown,
): CallRecorder {
	// Kept, as a poll's counts are its own. It reads its credential anew, and so gets a new recorder.
	let counts: JsonObject | undefined;
	return {
		spend() {
			const budget = Number(maxCalls ?? 0);
			if (budget === 0) return;
			if (!Number.isInteger(budget) || budget < 0) {
				throw new Fault(
					'invalid-settings',
					'Nothing was run, because Max Calls per Execution in the credential is not a whole number. Enter one, or 0 for no limit.',
				);
			}
			counts ??= callCounts(context);
			// A retry of an execution inherits its data, hence the id.
			const key = `${context.getExecutionId?.()}:${credentialIdOf(context, credentialType)}`;
			const spent = Number(counts[key] ?? 0);
			if (spent >= budget) {
				throw new Fault(
					'not-allowed',
					`Nothing was run, because this execution has used up its tool calls: the credential's Max Calls per Execution is ${budget}. No further call will run.`,
				);
			}
			counts[key] = spent + 1;
		},
		record(call) {
			audit(context, call, credentialType);
			const attempt = attempts.getStore();
			if (attempt) attempt.isRecorded = true;
			const { tool, args, mask, wasSent } = call;
			if (attempt?.toolRun && wasSent && args && mask)
				showAsSent(attempt.toolRun, tool, args, () => argumentsForLog(args, mask));
		},
		warn(message) {
			if (!takesItems(context)) return;
			const run = ifPresent(readHost(context).runs)?.count(nodeOf(context).name);
			const hint = {
				message: escapeHtml(message),
				type: 'warning',
				location: 'outputPane',
			} as const;
			if (isNewWarning(context, message, run)) context.addExecutionHints(hint);
		},
	};
}
