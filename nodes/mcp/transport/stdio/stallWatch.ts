import type { JSONRPCMessage } from '@modelcontextprotocol/client';

const PROBE = 'server/discover';
const STALL_MS = 3000;

/**
 * Notifications a program that the probe has left hanging. A download is silent about the probe; one that
 * has printed its name has read it, and should answer either that or the older handshake soon.
 */
export class StallWatch {
	private readonly sent = new Set<string>();
	private hasReadProbe = false;
	private isOver = false;
	private timer?: NodeJS.Timeout;

	constructor(private readonly onStall: () => void) {}

	noteSent(message: JSONRPCMessage): void {
		if (this.isOver || !('method' in message)) return;
		this.sent.add(message.method);
		this.startIfDue();
	}

	noteOutput(text: string): void {
		if (this.isOver || !this.sent.has(PROBE)) return;
		this.hasReadProbe ||= text.includes(PROBE);
		this.startIfDue();
	}

	/** For the program's first reply, and for its end. */
	stop(): void {
		this.isOver = true;
		clearTimeout(this.timer);
	}

	private startIfDue(): void {
		if (!this.hasReadProbe || !this.sent.has('initialize')) return;
		this.timer ??= setTimeout(this.onStall, STALL_MS);
	}
}
