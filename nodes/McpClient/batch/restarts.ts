// Lost state is told to one request only, so the words must outlast a try that is thrown away.
import { type Outcome, withRestart } from '../../mcp';
import { Fault } from '../../util';

/** By item, the words that a failed try was given. */
export type Restarts = Map<number, string>;

export async function keepingRestart(
	restarts: Restarts,
	item: number,
	request: () => Promise<Outcome>,
): Promise<Outcome> {
	const earlier = restarts.get(item);
	try {
		const outcome = await request();
		restarts.delete(item);
		return { ...outcome, restarted: outcome.restarted ?? earlier };
	} catch (error) {
		if (!(error instanceof Fault)) throw error;
		if (error.facts.restarted === undefined) throw withRestart(error, earlier);
		restarts.set(item, error.facts.restarted);
		throw error;
	}
}
