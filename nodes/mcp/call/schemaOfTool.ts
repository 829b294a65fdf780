import type { JsonObject } from '../../util';
import { catalogueOf, namesOf } from '../catalogue/catalogue';
import type { Tool } from '../catalogue/tool';
import { assertNameAllowed, withheldFault } from '../policy/policy';
import type { ConnectionScope } from '../pool/connectionScope';
import type { ClientSettings } from '../settings';
import { unknownToolFault } from './callFaults';
import { route } from './route';

/** Asks only the tool's own server, and refuses as a call would. */
export async function toolNamed(
	scope: ConnectionScope,
	client: ClientSettings,
	name: string,
): Promise<Tool> {
	return await route(scope, client, name, async ({ server, own }) => {
		assertNameAllowed(client.policy, namesOf(own, server, client));
		const { byOwnName, tools } = await scope.use(
			server,
			async (session) => {
				const recent = await catalogueOf(session, client, 'recent', scope.signal);
				if (recent.byOwnName.has(own)) return recent;
				return await catalogueOf(session, client, 'fresh', scope.signal);
			},
			{ repeatable: true },
		);
		const entry = byOwnName.get(own)?.[0];
		if (!entry) throw unknownToolFault(name, tools);
		if (entry.withheld) throw withheldFault(name, entry.withheld);
		return entry.offered;
	});
}

export async function schemaOfTool(
	scope: ConnectionScope,
	client: ClientSettings,
	name: string,
): Promise<JsonObject> {
	return (await toolNamed(scope, client, name)).inputSchema;
}
