// The two events that a server may announce.
import type { INodeExecutionData } from 'n8n-workflow';
import { asBinaryData, storeFiles } from '../data/binary';
import {
	type ClientSettings,
	type ServerSettings,
	type Subject,
	type ToolPrints,
	chooseServer,
	resourceSubject,
	toolsSubject,
} from '../mcp';
import { textParameter } from '../n8n/editor/pickers';
import { Fault, type JsonObject } from '../util';
import { digest, textPairsIn } from './memory';
import { type Context, valuesOf } from './watching';

export interface Change<T> {
	/** The settings that say what is watched. When one changes, the memory starts afresh. */
	watched: unknown[];
	servers(client: ClientSettings): ServerSettings[];
	subject(client: ClientSettings): Subject<T>;
	/** What is remembered of a reading. */
	summarise(reading: T): string;
	/** For a reading whose summary is not `before`. Nothing, if the user is not to hear of it. */
	describe(reading: T, before?: string): Promise<INodeExecutionData | undefined>;
}

function resourceChanged(context: Context): Change<JsonObject[]> {
	const values = valuesOf(context);
	const uri = textParameter(values, 'resourceUri');
	const server = textParameter(values, 'server');
	if (uri === '') throw new Fault('invalid-arguments', 'Resource URI is empty. Choose a resource.');
	return {
		watched: [server, uri],
		servers: (client) => [chooseServer(client, server)],
		subject: () => resourceSubject(uri),
		// Only these fields count, as others may change at each read, such as a time.
		summarise: (contents) =>
			digest(contents.map((part) => digest([part.uri, part.text, part.blob])).sort()),
		async describe(contents) {
			const blobs = contents.filter(({ blob }) => blob !== undefined);
			const { files } = await storeFiles(context.helpers, blobs);
			const binary = asBinaryData(files);
			return { json: { uri, contents }, ...(binary && { binary }) };
		},
	};
}

function digestsOf({ prints }: ToolPrints): Map<string, string> {
	return new Map([...prints.keys()].sort().map((name) => [name, digest(prints.get(name))]));
}

/** All tools are remembered, so that an edit of Allowed Tools does not look like a change. */
const toolsChanged: Change<ToolPrints> = {
	watched: [],
	servers: (client) => client.servers,
	subject: toolsSubject,
	summarise: (reading) => JSON.stringify([...digestsOf(reading)]),
	async describe(reading, before) {
		const [then, now] = [textPairsIn(before), digestsOf(reading)];
		const among = (tools: Map<string, string>, test: (name: string) => boolean): string[] =>
			[...tools.keys()].filter(test).flatMap((name) => reading.offeredName(name) ?? []);
		const json = {
			added: among(now, (name) => !then.has(name)),
			removed: among(then, (name) => !now.has(name)),
			changed: among(now, (name) => then.has(name) && then.get(name) !== now.get(name)),
		};
		return Object.values(json).some((names) => names.length > 0) ? { json } : undefined;
	},
};

/** Undefined for New Items. */
export function chosenChange(context: Context): Change<unknown> | undefined {
	const { event = 'newItems' } = context.getNode().parameters;
	if (event === 'newItems') return undefined;
	if (event === 'resourceChanged') return resourceChanged(context);
	if (event === 'toolsChanged') return toolsChanged;
	throw new Fault('invalid-settings', 'Choose an Event Type from the list in the node.');
}
