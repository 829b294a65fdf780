import { catalogueOf, namesOf } from '../catalogue/catalogue';
import type { Tool } from '../catalogue/tool';
import type { JsonObject } from '../json';
import { assertNameAllowed, withheldFault } from '../policy/policy';
import type { Run } from '../pool/run';
import type { ClientSettings } from '../settings/settings';
import { unknownToolFault } from './callFaults';
import { route } from './route';

/** Asks only the tool's own server, and refuses as a call would. */
export async function toolNamed(run: Run, client: ClientSettings, name: string): Promise<Tool> {
	return await route(run, client, name, async ({ server, own }) => {
		assertNameAllowed(client.policy, namesOf(own, server, client));
		const { byOwnName, tools } = await run.use(
			server,
			async (session) => {
				const recent = await catalogueOf(session, client, 'recent', run.signal);
				if (recent.byOwnName.has(own)) return recent;
				return await catalogueOf(session, client, 'fresh', run.signal);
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
	run: Run,
	client: ClientSettings,
	name: string,
): Promise<JsonObject> {
	return (await toolNamed(run, client, name)).inputSchema;
}
