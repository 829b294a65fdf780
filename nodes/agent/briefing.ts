// A tool node has no say in the system message, so what a model should know first goes into a tool.
import { type JsonObject, isObject, sliceWhole, textOrNothing } from '../util';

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

/** A parameter that is a reference or a choice has its description elsewhere. */
function holderIn({ properties }: JsonObject): string | undefined {
	return Object.entries(isObject(properties) ? properties : {}).find(
		([name, schema]) => /^\w{1,30}$/.test(name) && isObject(schema) && 'type' in schema,
	)?.[0];
}

/** With the text added to the description of the parameter, or of all parameters as a whole. */
function holding(schema: JsonObject, parameter: string | undefined, text: string): JsonObject {
	const { properties, description } = schema;
	const inner = parameter !== undefined && isObject(properties) && properties[parameter];
	return isObject(inner) && isObject(properties)
		? {
				...schema,
				properties: { ...properties, [String(parameter)]: holding(inner, undefined, text) },
			}
		: { ...schema, description: `${textOrNothing(description) ?? ''}\n\n${text}`.trim() };
}

function placeOf(parameter: string | undefined): string {
	return parameter === undefined ? 'with its parameters' : `under the parameter "${parameter}"`;
}

/** What is too much for a description goes on beside the parameters, so that none of it is lost. */
export function withinDescriptionLimit<T extends Offer>(offer: T): T {
	const { description, inputSchema } = offer;
	if (description.length <= MAX_DESCRIPTION) return offer;
	const room = sliceWhole(description, 0, MAX_DESCRIPTION - 2 * POINTER_CHARACTERS);
	const lastBreak = Math.max(room.lastIndexOf('\n'), room.lastIndexOf('. ') + 1);
	const head = lastBreak > room.length / 2 ? room.slice(0, lastBreak) : room;
	const holder = holderIn(inputSchema);
	const rest = `The tool's description, continued: ${description.slice(head.length).trimStart()}`;
	return {
		...offer,
		description: `${head}\n[Continued ${placeOf(holder)}.]`,
		inputSchema: holding(inputSchema, holder, rest),
	};
}

/** The offers, with the text in one of those that it is `about`. */
export function briefed<T extends Offer>(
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

	const offer = candidates.find(({ inputSchema }) => holderIn(inputSchema)) ?? first;
	const holder = holderIn(offer.inputSchema);
	const pointer = `\nFirst read the notes on these tools, ${placeOf(holder)}.`;
	const needsPointer = hasRoom(offer, pointer.length) && !offer.description.includes(pointer);
	return replacing(offer, {
		description: offer.description + (needsPointer ? pointer : ''),
		inputSchema: holding(offer.inputSchema, holder, text),
	});
}
