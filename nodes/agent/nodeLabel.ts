// Providers take only ASCII in a tool's name, so a node's own name may be missing from it.
import { shorten } from '../util';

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

/** Gives what a tool's description starts with: the node's name, unless the tool's name tells it. */
export function leadFor(
	nodeName: string,
	toolNodeNames: readonly string[],
): (offeredName: string) => string {
	const gist = gistOf(nodeName);
	const hasTwin = toolNodeNames.some((other) => other !== nodeName && gistOf(other) === gist);
	return (offeredName) =>
		!hasTwin && gistOf(offeredName).startsWith(gist) ? '' : `From ${labelOf(nodeName)}: `;
}
