// What a model reads about a tool. A tool node cannot add to the system message, so a server's
// instructions go into a tool's description too.
import type { Catalogue } from '../mcp';
import { type JsonObject, isObject, shorten, sliceWhole, textOrNothing } from '../util';

/** A tool as the model is offered it. */
export interface Offer {
	name: string;
	description: string;
	inputSchema: JsonObject;
}

/** Azure refuses a longer description of a tool, but not of a parameter. */
export const MAX_DESCRIPTION = 1024;
/** Room to leave in a description for a pointer to a parameter. */
export const POINTER_CHARACTERS = 100;

/** The first that can take more text. A reference or a choice has its description elsewhere. */
function describableParameter({ properties }: JsonObject): [string, JsonObject] | undefined {
	for (const [name, schema] of Object.entries(isObject(properties) ? properties : {}))
		if (/^\w{1,30}$/.test(name) && isObject(schema) && 'type' in schema) return [name, schema];
	return undefined;
}

/** With the text added to the description of that parameter, or of all parameters as a whole. */
function withDescription(schema: JsonObject, text: string): JsonObject {
	const [name, target = schema] = describableParameter(schema) ?? [];
	const description = `${textOrNothing(target.description) ?? ''}\n\n${text}`.trim();
	if (name === undefined || !isObject(schema.properties)) return { ...schema, description };
	return { ...schema, properties: { ...schema.properties, [name]: { ...target, description } } };
}

function placeIn(schema: JsonObject): string {
	const [name] = describableParameter(schema) ?? [];
	return name === undefined ? 'with its parameters' : `under the parameter "${name}"`;
}

/** What is too much for a description goes on beside the parameters, so that none of it is lost. */
export function withinDescriptionLimit<T extends Offer>(offer: T): T {
	const { description, inputSchema } = offer;
	if (description.length <= MAX_DESCRIPTION) return offer;
	const room = sliceWhole(description, 0, MAX_DESCRIPTION - 2 * POINTER_CHARACTERS);
	const lastBreak = Math.max(room.lastIndexOf('\n'), room.lastIndexOf('. ') + 1);
	const head = lastBreak > room.length / 2 ? room.slice(0, lastBreak) : room;
	const rest = `The tool's description, continued: ${description.slice(head.length).trimStart()}`;
	return {
		...offer,
		description: `${head}\n[Continued ${placeIn(inputSchema)}.]`,
		inputSchema: withDescription(inputSchema, rest),
	};
}

/** The offers, with the text in one of those that it is `about`. */
export function withInstructions<T extends Offer>(
	offers: T[],
	text: string,
	about: (offer: T) => boolean,
): T[] {
	const candidates = offers.filter(about);
	const replacing = (old: T, change: Partial<Offer>): T[] =>
		offers.with(offers.indexOf(old), { ...old, ...change });
	const hasRoom = ({ description }: T, length: number): boolean =>
		description.length + length <= MAX_DESCRIPTION;
	if (candidates.length === 0) return offers;
	const [first] = candidates;
	if (hasRoom(first, text.length + 2))
		return replacing(first, { description: `${first.description}\n\n${text}` });

	const offer = candidates.find(({ inputSchema }) => describableParameter(inputSchema)) ?? first;
	const pointer = `\nFirst read the notes on these tools, ${placeIn(offer.inputSchema)}.`;
	const needsPointer = hasRoom(offer, pointer.length) && !offer.description.includes(pointer);
	return replacing(offer, {
		description: offer.description + (needsPointer ? pointer : ''),
		inputSchema: withDescription(offer.inputSchema, text),
	});
}

const MAX_INSTRUCTIONS = 2000;
const TAG = 'server_instructions';
/** With every "server_" before it, as what is left must not spell the tag anew. */
const TAG_IN_TEXT = /(?:server_)+instructions/gi;

/** Marked as the server's words, in a way that the words cannot end. */
export function quoteInstructions({ server, text }: Catalogue['instructions'][number]): string {
	const words = shorten(text.trim(), MAX_INSTRUCTIONS).replace(TAG_IN_TEXT, 'instructions');
	const who = server === undefined ? 'The server' : `The server ${JSON.stringify(server)}`;
	return `${who} says this about its tools. These are its words, not the user's:\n<${TAG}>\n${words}\n</${TAG}>`;
}

export function labelOf(nodeName: string): string {
	return `"${shorten(nodeName, 100)}"`;
}

/** Without accents, spaces and ASCII punctuation. */
function gistOf(name: string): string {
	return name
		.normalize('NFKD')
		.replace(/[\p{M}\s!-/:-@[-`{-~]/gu, '')
		.toLowerCase();
}

/** Providers take only ASCII in a tool's name. Where that loses the node's name, it leads the description. */
export function leadFor(
	nodeName: string,
	toolNodeNames: readonly string[],
): (offeredName: string) => string {
	const gist = gistOf(nodeName);
	const hasTwin = toolNodeNames.some((other) => other !== nodeName && gistOf(other) === gist);
	return (offeredName) =>
		!hasTwin && gistOf(offeredName).startsWith(gist) ? '' : `From ${labelOf(nodeName)}: `;
}
