// The call budget, the audit line and the warnings of a node's calls.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { IExecuteFunctions } from 'n8n-workflow';
import { type CallRecord, type CallRecorder, argumentsForLog, auditLine, outcomeOf } from '../mcp';
import { Fault, valueAt } from '../util';
import { executionCounts, showAsSent } from './callLog';
import { escapeHtml } from './editor/inertText';
import { nodeOf } from './nodeOf';

/** What a node's context offers whether it runs, supplies tools, polls or fills a list. */
export type RecorderContext = Pick<IExecuteFunctions, 'getNode' | 'getWorkflow' | 'logger'> &
	Partial<Pick<IExecuteFunctions, 'getExecutionId' | 'addExecutionHints'>>;

/** One call as the node sees it, which may be refused before it reaches the core. */
export interface Attempt {
	/** Asked only after a refusal. */
	tool(): unknown;
	/** For a model's call, its entry in the execution's log, or 'own' for the node's current run. */
	logEntry?: number | 'own';
}

const attempts = new AsyncLocalStorage<Attempt & { isRecorded: boolean }>();

function readBudget(value: unknown): number {
	const budget = Number(value ?? 0);
	if (Number.isInteger(budget) && budget >= 0) return budget;
	throw new Fault(
		'invalid-settings',
		'Nothing was run, because Max Calls per Execution in the credential is not a whole number. Enter one, or 0 for no limit.',
	);
}

function spend(counts: Record<string, unknown>, key: string, budget: number): void {
	const spent = Number(counts[key] ?? 0);
	if (spent >= budget) {
		throw new Fault(
			'not-allowed',
			`Nothing was run, because this execution has used up its tool calls: the credential's Max Calls per Execution is ${budget}. No further call will run.`,
		);
	}
	counts[key] = spent + 1;
}

function credentialIdOf(context: RecorderContext, type?: string): string | undefined {
	const { credentials = {} } = nodeOf(context);
	return (type ? credentials[type] : Object.values(credentials)[0])?.id ?? undefined;
}

type AuditLevel = 'off' | 'calls' | 'arguments';

/** A setting that cannot be read turns the line on, without arguments. */
function readAuditLevel(): AuditLevel {
	const level = process.env.N8N_NODES_MCP_AUDIT?.replace(/["'\s]/g, '').toLowerCase();
	if (!level || ['off', 'false', 'none', 'no', '0'].includes(level)) return 'off';
	return level === 'arguments' ? level : 'calls';
}

/** Each look at the environment is a search through all of it, so a batch takes one. */
const auditLevels = new WeakMap<RecorderContext, AuditLevel>();

function auditLevel(context: RecorderContext): AuditLevel {
	const level = auditLevels.get(context) ?? readAuditLevel();
	auditLevels.set(context, level);
	return level;
}

function audit(context: RecorderContext, call: CallRecord, credentialType?: string): void {
	const level = auditLevel(context);
	if (level === 'off') return;
	const where = {
		executionId: context.getExecutionId?.(),
		workflowId: context.getWorkflow().id,
		node: nodeOf(context).name,
		credentialId: credentialIdOf(context, credentialType),
	};
	context.logger.info(`mcp-call ${auditLine(where, call, level === 'arguments')}`);
}

function record(context: RecorderContext, call: CallRecord, credentialType: string): void {
	audit(context, call, credentialType);
	const attempt = attempts.getStore();
	if (!attempt) return;
	attempt.isRecorded = true;
	const { tool, args, mask, wasSent } = call;
	if (attempt.logEntry !== undefined && wasSent && args && mask)
		showAsSent(context, attempt.logEntry, tool, args, () => argumentsForLog(args, mask));
}

/** Runs the task, and writes the audit line if it is refused before the core could. */
export async function asOneCall<T>(
	context: RecorderContext,
	given: Attempt,
	task: () => Promise<T>,
): Promise<T> {
	if (given.logEntry === undefined && auditLevel(context) === 'off') return await task();
	const attempt = { ...given, isRecorded: false };
	try {
		return await attempts.run(attempt, task);
	} catch (cause) {
		if (!attempt.isRecorded && cause instanceof Fault)
			audit(context, { tool: nameIn(attempt), ms: 0, ...outcomeOf(cause) });
		throw cause;
	}
}

function nameIn({ tool }: Attempt): string {
	try {
		const name = tool();
		return String(valueAt(name, 'value') ?? name ?? '');
	} catch {
		return '';
	}
}

const warnings = new WeakMap<RecorderContext, Set<string>>();

function warn(context: RecorderContext, message: string): void {
	const given = warnings.get(context) ?? new Set();
	if (given.has(message)) return;
	warnings.set(context, given.add(message));
	context.addExecutionHints?.({
		message: escapeHtml(message),
		type: 'warning',
		location: 'outputPane',
	});
}

export function callRecorder(
	context: RecorderContext,
	credentialType: string,
	maxCalls: unknown,
): CallRecorder {
	// A trigger's poll is no execution. It reads its credential anew, and so has a budget of its own.
	const ownCounts = {};
	return {
		spend() {
			const budget = readBudget(maxCalls);
			if (budget === 0) return;
			// A retry of an execution inherits its data, hence the id.
			const key = `${context.getExecutionId?.()}:${credentialIdOf(context, credentialType)}`;
			spend(executionCounts(context) ?? ownCounts, key, budget);
		},
		record: (call) => record(context, call, credentialType),
		warn: (message) => warn(context, message),
	};
}
