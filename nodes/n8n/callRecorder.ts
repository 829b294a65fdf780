// The call budget, the audit line and the warnings of a node's calls.
import type { IExecuteFunctions } from 'n8n-workflow';
import {
	type CallRecord,
	type CallRecorder,
	type ClientSettings,
	auditLine,
	outcomeOf,
} from '../mcp';
import { invalid } from '../settings';
import { Fault, type JsonObject, valueAt } from '../util';
import { escapeHtml } from './editor/inertText';
import { type ExecutionContext, callCounts, executionState } from './executionState';
import { ifPresent, nodeOf, readHost } from './host';

/** What a node's context offers whether it runs, supplies tools, polls or fills a list. */
type RecorderContext = Pick<IExecuteFunctions, 'getNode' | 'getWorkflow' | 'logger'> &
	Partial<Pick<IExecuteFunctions, 'getExecutionId'>>;

declare global {
	interface McpToolkitExecutionMembers {
		warnings?: Set<string>;
	}
}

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

/** One call as the node sees it. It may be refused before it reaches `callTool`, which records the others. */
export class CallAttempt {
	private isRecorded = false;

	constructor(
		private readonly context: RecorderContext,
		private readonly readTool: () => unknown,
	) {}

	/** Empty where reading the name is what failed. */
	get tool(): string {
		try {
			const name = this.readTool();
			return String(valueAt(name, 'value') ?? name ?? '');
		} catch {
			return '';
		}
	}

	/** The settings to make the call with. */
	watch(client: ClientSettings, onRecord?: (call: CallRecord) => void): ClientSettings {
		const { recorder } = client;
		const record = (call: CallRecord): void => {
			this.isRecorded = true;
			recorder?.record(call);
			onRecord?.(call);
		};
		return { ...client, recorder: recorder && { ...recorder, record } };
	}

	recordRefusal(cause: unknown): void {
		if (!this.isRecorded && cause instanceof Fault)
			audit(this.context, { tool: this.tool, ms: 0, ...outcomeOf(cause) });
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
		maxCalls: Number(maxCalls) || undefined,
		spend() {
			const budget = Number(maxCalls ?? 0);
			if (budget === 0) return;
			if (!Number.isInteger(budget) || budget < 0) {
				throw invalid(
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
		record: (call) => audit(context, call, credentialType),
		warn(message) {
			if (!takesItems(context)) return;
			const run = ifPresent(readHost(context).runs)?.count(nodeOf(context).name);
			if (!isNewWarning(context, message, run)) return;
			const text = escapeHtml(message);
			context.addExecutionHints({ message: text, type: 'warning', location: 'outputPane' });
		},
	};
}
