// n8n's chat looks at an execution every three seconds. Unless it sees one running between two
// requests of the same review node, it never shows the second, and the execution waits for ever.
import { setTimeout as sleep } from 'node:timers/promises';
import { valueAt } from '../../util';
import { nodeTypeOf, nodesThatRan } from '../engineState';

const SEEN_WITHIN_MS = 4000;

function lastStartOf(context: object, nodeName: string): number {
	const runs = valueAt(context, 'runExecutionData', 'resultData', 'runData', nodeName);
	return (Array.isArray(runs) && Number(valueAt(runs.at(-1), 'startTime'))) || 0;
}

/** After an answer in the chat, holds the agent's next step back until the chat has noticed it. */
export async function letChatCatchUp(context: object): Promise<void> {
	const thatRan = (type: string): string[] =>
		nodesThatRan(context).filter((name) => nodeTypeOf(context, name).endsWith(type));
	if (thatRan('.chatTrigger').length === 0) return;
	// A review node runs anew when it is answered.
	const answers = thatRan('.chatHitlTool').map((name) => lastStartOf(context, name));
	const left = Math.max(...answers) + SEEN_WITHIN_MS - Date.now();
	if (left > 0) await sleep(Math.min(left, SEEN_WITHIN_MS));
}
