import type { IExecuteFunctions } from 'n8n-workflow';
import type { Feedback } from '../../data/outputItems';
import { escapeHtml } from '../../n8n/editor/inertText';

const EVERY_MS = { browser: 1000, log: 10_000 };
const MAX_HINTS = 5;

/**
 * n8n draws nothing inside a running node. What it does pass on at once is a message to the
 * browser's console, in a run from the editor, and a line in its log.
 */
export class Reporter implements Feedback {
	private readonly hinted = new Set<string>();
	private readonly due = {
		browser: performance.now() + EVERY_MS.browser,
		log: performance.now() + EVERY_MS.log,
	};

	constructor(private readonly context: IExecuteFunctions) {}

	/** Shown now and then, so a quick step shows nothing. */
	progress(describe: () => string): void {
		const now = performance.now();
		if (now >= this.due.browser) {
			this.due.browser = now + EVERY_MS.browser;
			this.context.sendMessageToUI(describe());
		}
		if (now >= this.due.log) {
			this.due.log = now + EVERY_MS.log;
			this.log(describe());
		}
	}

	announce(text: string): void {
		this.context.sendMessageToUI(text);
		this.log(text);
	}

	hint(kind: string, text: string, type: 'info' | 'warning' = 'warning'): void {
		if (this.hinted.has(kind) || this.hinted.size === MAX_HINTS) return;
		this.hinted.add(kind);
		this.context.addExecutionHints({ message: escapeHtml(text), type, location: 'outputPane' });
	}

	/** As JSON, so that a server's words cannot forge a line of the log. */
	private log(text: string): void {
		const { context } = this;
		const line = { executionId: context.getExecutionId(), node: context.getNode().name, text };
		context.logger.info(`mcp-progress ${JSON.stringify(line)}`);
	}
}
