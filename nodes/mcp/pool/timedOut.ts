import { Fault, backOffMs } from '../../util';
import type { ServerSettings } from '../settings';

const SHORTEST_PAUSE_MS = 5000;
const LONGEST_PAUSE_MS = 5 * 60_000;

/** Servers that timed out while others answered. Each is left alone for a pause, which doubles. */
export class TimedOut {
	private readonly pauses = new Map<string, { fault: Fault; count: number; until: number }>();

	/** Fails at once, as it did before, while the server's pause lasts. */
	async unlessPaused<T>(server: ServerSettings, ask: () => Promise<T>): Promise<T> {
		const earlier = this.pauses.get(server.settingsHash);
		if (earlier && Date.now() < earlier.until) throw earlier.fault;
		try {
			const answer = await ask();
			this.pauses.delete(server.settingsHash);
			return answer;
		} catch (error) {
			if (error instanceof Fault && error.code === 'timeout') {
				const firstMs = Math.max(server.time.request, SHORTEST_PAUSE_MS);
				const count = earlier ? earlier.count + 1 : 0;
				const until = Date.now() + backOffMs(count, { firstMs, longestMs: LONGEST_PAUSE_MS });
				this.pauses.set(server.settingsHash, { fault: error, count, until });
			}
			throw error;
		}
	}
}
