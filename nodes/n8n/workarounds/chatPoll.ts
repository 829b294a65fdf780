// The chat of n8n 2.41 looks at an execution every three seconds. Unless it sees one running between
// two requests of the same review node, it never shows the second, and the execution waits for ever.
// Retired when n8n's chat service tells two waits of one node apart.
import { setTimeout as sleep } from 'node:timers/promises';
import { ifPresent, readHost } from '../host';

const SEEN_WITHIN_MS = 4000;

/** After an answer in the chat, holds the agent's next step back until the chat has noticed it. */
export async function letChatCatchUp(context: object): Promise<void> {
	const host = readHost(context);
	const latestStarts = (type: string): number[] =>
		(ifPresent(host.workflow)?.nodes() ?? [])
			.filter((node) => node.type.endsWith(type))
			.flatMap(({ name }) => ifPresent(host.runs)?.of(name).at(-1)?.startTime ?? []);
	if (latestStarts('.chatTrigger').length === 0) return;
	// A review node runs anew when it is answered.
	const left = Math.max(...latestStarts('.chatHitlTool')) + SEEN_WITHIN_MS - Date.now();
	if (left > 0) await sleep(Math.min(left, SEEN_WITHIN_MS));
}
