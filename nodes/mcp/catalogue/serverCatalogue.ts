// One server's tools under a credential's policy, and the check that its limits fit them.
import { SERVER_SEPARATOR } from '../../settings';
import { type JsonObject, messageOf } from '../../util';
import { unreadableLimits } from '../policy/argumentLimits';
import type { ArgumentRule, RuledTool } from '../policy/argumentRule';
import { type FixedArgument, withoutFixed } from '../policy/fixedArguments';
import { type Reason, assertNoProse, reasonByName, reasonByPin } from '../policy/policy';
import { assertLimitsFit, limitWarnings } from '../policy/restrictions';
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

export function namesOf(own: string, server: ServerSettings, client: ClientSettings): ToolNames {
	const qualified = server.name === undefined ? undefined : server.name + SERVER_SEPARATOR + own;
	return { own, qualified, offered: client.servers.length > 1 ? (qualified ?? own) : own };
}

/** Leaves out the rules' values, which may differ by item. */
function keyOf(...lists: ArgumentRule[][]): string {
	return JSON.stringify(lists.map((rules) => rules.map((one) => [one.tools.entries, one.name])));
}

export class ServerCatalogue {
	readonly entries: CatalogueEntry[] = [];
	/** A server may list several tools under one name. */
	readonly byOwnName = new Map<string, CatalogueEntry[]>();
	/** The tools that the policy lets through, under their offered names. */
	readonly tools: Tool[];
	/** The last review that passed with this as its first server. It holds while its inputs are the same. */
	lastReview?: { catalogues: ServerCatalogue[]; key: string; warnings: string[] };
	/** The same rules give the same objects, so that their schemas are read and indexed once. */
	private readonly byFixedArguments = new Map<string, Tool[]>();

	constructor(
		readonly listed: JsonObject[],
		server: ServerSettings,
		client: ClientSettings,
	) {
		const { policy } = client;
		for (const definition of listed.flatMap((entry) => readTool(entry) ?? [])) {
			const names = namesOf(definition.name, server, client);
			const offered = { ...definition, name: names.offered };
			const withheld = reasonByName(policy, names) ?? reasonByPin(policy, offered.name, definition);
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
	toolsWithout(fixed: FixedArgument[]): Tool[] {
		if (fixed.length === 0) return this.tools;
		const tools =
			this.byFixedArguments.get(keyOf(fixed)) ??
			this.entries
				.filter(({ withheld }) => !withheld)
				.map((entry) => ({ ...entry.offered, inputSchema: withoutFixed(entry, fixed) }));
		this.byFixedArguments.set(keyOf(fixed), tools);
		return tools;
	}
}

function warningsAfterReview(client: ClientSettings, catalogues: ServerCatalogue[]): string[] {
	const key = keyOf(client.limits, client.fixed);
	const last = catalogues[0].lastReview;
	if (last?.key === key && catalogues.every((one, at) => one === last.catalogues[at]))
		return last.warnings;
	const tools = catalogues.flatMap(({ entries }) => entries);
	assertLimitsFit(client, tools);
	const warnings = limitWarnings(client, tools);
	catalogues[0].lastReview = { catalogues, key, warnings };
	return warnings;
}

/** Throws where the limits do not fit the tools of these servers, and warns where they fit badly. */
export function reviewLimits(client: ClientSettings, catalogues: ServerCatalogue[]): void {
	if (catalogues.length === 0) return;
	// A limit may be meant for a server that did not answer. Only prose in Allowed Tools is refused anyway.
	if (catalogues.length < client.servers.length) {
		const names = catalogues.flatMap(({ entries }) => entries.map((entry) => entry.names));
		return assertNoProse(client.policy, names);
	}
	for (const warning of warningsAfterReview(client, catalogues))
		client.recorder?.warn(client.mask(warning));
}

/** All that is wrong with the limits, for a report. `catalogues` are those of the servers that answered. */
export async function limitProblems(
	client: ClientSettings,
	catalogues: ServerCatalogue[],
): Promise<string[]> {
	const problems = [...client.unobeyed, ...(await unreadableLimits(client.limits))];
	try {
		if (catalogues.length === client.servers.length)
			problems.push(...warningsAfterReview(client, catalogues));
	} catch (error) {
		problems.unshift(messageOf(error));
	}
	return problems.map(client.mask);
}
