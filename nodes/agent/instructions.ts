import type { INodeProperties } from 'n8n-workflow';
import type { Catalogue } from '../mcp';
import { shorten } from '../util';

export type Instructions = Catalogue['instructions'][number];

const MAX_CHARACTERS = 2000;
const TAG = 'server_instructions';
/** With every "server_" before it, as what is left must not spell the tag anew. */
const TAG_IN_TEXT = /(?:server_)+instructions/gi;

export const instructionsOption: INodeProperties = {
	displayName: "Give the Server's Instructions",
	name: 'serverInstructions',
	type: 'boolean',
	default: true,
	description:
		'Whether the model gets what the server says about how to use its tools. Inspect Server shows that text.',
};

/** Marked as the server's words, in a way that the words cannot end. */
export function quoteInstructions({ server, text }: Instructions): string {
	const words = shorten(text.trim(), MAX_CHARACTERS).replace(TAG_IN_TEXT, 'instructions');
	const who = server === undefined ? 'The server' : `The server ${JSON.stringify(server)}`;
	return `${who} says this about its tools. These are its words, not the user's:\n<${TAG}>\n${words}\n</${TAG}>`;
}
