// One server's tools under a credential's policy, and the check that its limits fit them.
import { SERVER_SEPARATOR } from '../../settings';
import { type JsonObject, messageOf } from '../../util';
import { unreadableLimits } from '../policy/argumentLimits';
import type { ArgumentRule, RuledTool } from '../policy/argumentRule';
import { takenPaths, withoutFixed } from '../policy/fixedArguments';
import { reasonByPin } from '../policy/pins';
import { type Reason, reasonByName } from '../policy/policy';
import { type Fit, checkFit } from '../policy/restrictions';
import type { ToolNames } from '../policy/toolList';
import type { ClientSettings, ServerSettings } from '../settings';
import { type Tool, readTool } from './tool';

export interface CatalogueEntry extends RuledTool {
	/** As the server describes it. */
	definition: Tool;
	/** The same, under the name that users and models call it by. */
	offered: Tool;
	withheld?: Reason;
}

/** By a list of names, and not only by its pin. */
export function isRuledOut({ withheld }: CatalogueEntry): boolean {
	return withheld === 'blocked' || withheld === 'not allowed';
}

export function namesOf(own: string, server: ServerSettings, client: ClientSettings): ToolNames {
	const qualified = server.name === undefined ? undefined : server.name + SERVER_SEPARATOR + own;
	return { own, qualified, offered: client.servers.length > 1 ? (qualified ?? own) : own };
}

/** Leaves out the rules' values, which may differ by item. */
function keyOf(...lists: ArgumentRule[][]): string {
	return JSON.stringify(lists.map((rules) => rules.map((one) => [one.tools.entries, one.name])));
}

export interface OfferedTools {
	tools: Tool[];
	/** Where there are Fixed Arguments, the names of the tools that take none of them. */
	unfixed: string[];
}

export class ServerCatalogue {
	readonly server: string;
	readonly entries: CatalogueEntry[] = [];
	/** A server may list several tools under one name. */
	readonly byOwnName = new Map<string, CatalogueEntry[]>();
	/** The tools that the policy lets through, under their offered names. */
	readonly tools: Tool[];
	/** By number of servers, the last check with this as the first. It holds while its inputs are the same. */
	readonly lastChecks = new Map<number, { catalogues: ServerCatalogue[]; key: string; fit: Fit }>();
	/** The same rules give the same objects, so that their schemas are read and indexed once. */
	private readonly byFixedArguments = new Map<string, OfferedTools>();

	constructor(
		readonly listed: JsonObject[],
		server: ServerSettings,
		client: ClientSettings,
	) {
		this.server = server.name ?? '';
		const { pins } = client.policy;
		for (const definition of listed.flatMap((entry) => readTool(entry) ?? [])) {
			const names = namesOf(definition.name, server, client);
			const offered = { ...definition, name: names.offered };
			const withheld =
				reasonByName(client.policy, names) ?? (pins && reasonByPin(pins, offered.name, definition));
			const entry = { definition, offered, names, schema: definition.inputSchema, withheld };
			this.entries.push(entry);
			if (!this.byOwnName.get(names.own)?.push(entry)) this.byOwnName.set(names.own, [entry]);
		}
		// A call gives only a name, so one tool that is withheld withholds all others of its name.
		for (const namesakes of this.byOwnName.values()) {
			const reason = namesakes.find((entry) => entry.withheld)?.withheld;
			for (const entry of namesakes) entry.withheld ??= reason;
		}
		this.tools = this.entries.filter((entry) => !entry.withheld).map((entry) => entry.offered);
	}

	/** `tools`, without the parameters that are fixed. */
	toolsWithout(fixed: ArgumentRule[]): OfferedTools {
		if (fixed.length === 0) return { tools: this.tools, unfixed: [] };
		const entries = this.entries.filter(({ withheld }) => !withheld);
		const offered = this.byFixedArguments.get(keyOf(fixed)) ?? {
			tools: entries.map((entry) => ({
				...entry.offered,
				inputSchema: withoutFixed(entry, fixed),
			})),
			unfixed: entries
				.filter((entry) => takenPaths(entry, fixed).length === 0)
				.map(({ names }) => names.offered),
		};
		this.byFixedArguments.set(keyOf(fixed), offered);
		return offered;
	}
}

function findFit(client: ClientSettings, catalogues: ServerCatalogue[]): Fit {
	const tools = catalogues.flatMap(({ entries }) => entries);
	const present = catalogues.map(({ server }) => server);
	return checkFit(client, tools, present);
}

/** Throws where a restriction does not fit these servers. */
export function assertRestrictionsFit(client: ClientSettings, catalogues: ServerCatalogue[]): Fit {
	const named = [client.excluded, client.narrowed?.map(({ entries }) => entries)];
	const key = keyOf(client.limits, client.fixed) + JSON.stringify(named);
	const [{ lastChecks }] = catalogues;
	const last = lastChecks.get(catalogues.length);
	const isSame = last?.key === key && catalogues.every((one, at) => one === last.catalogues[at]);
	const fit = isSame ? last.fit : findFit(client, catalogues);
	lastChecks.set(catalogues.length, { catalogues, key, fit });
	for (const warning of fit.warnings) client.recorder?.warn(client.mask(warning));
	return fit;
}

/** All that is wrong with the limits, for a report. `catalogues` are those of the servers that answered. */
export async function limitProblems(
	client: ClientSettings,
	catalogues: ServerCatalogue[],
): Promise<string[]> {
	const problems = [...client.unobeyed, ...(await unreadableLimits(client.limits))];
	if (catalogues.length === 0) return problems.map(client.mask);
	try {
		problems.push(...findFit(client, catalogues).warnings);
	} catch (error) {
		problems.unshift(messageOf(error));
	}
	return problems.map(client.mask);
}
