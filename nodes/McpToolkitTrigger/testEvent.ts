import type { INodeExecutionData, IPollFunctions } from 'n8n-workflow';
import { type ClientSettings, type ConnectionScope, readOnce } from '../mcp';
import { chosenChange } from './changes';
import { sampleItem } from './newItems';

/** What the server has now, as if all of it had just come. The memory is neither read nor changed. */
export async function testEvent(
	context: IPollFunctions,
	scope: ConnectionScope,
	client: ClientSettings,
): Promise<INodeExecutionData[]> {
	const change = chosenChange(context);
	if (!change) return await sampleItem(context, scope, client);
	const outcomes = await Promise.allSettled(
		change
			.servers(client)
			.map(
				async (server) =>
					await change.describe(await readOnce(scope, server, change.subject(client))),
			),
	);
	const items = outcomes.flatMap((one) => (one.status === 'fulfilled' ? (one.value ?? []) : []));
	const failure = outcomes.find((one) => one.status === 'rejected');
	if (failure && items.length === 0) throw failure.reason;
	return items;
}
