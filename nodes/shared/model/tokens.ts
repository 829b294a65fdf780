import { withoutSplitCharacter } from '../../mcp';

export const DEFAULT_RESULT_TOKENS = 25_000;

/** How many characters of the text fit. A token is about four ASCII characters, or one of any other. */
export function fittingLength(text: string, maxTokens: number): number {
	let quarters = maxTokens * 4;
	for (let index = 0; index < text.length; index++) {
		quarters -= text.charCodeAt(index) < 128 ? 1 : 4;
		if (quarters < 0) return index;
	}
	return text.length;
}

export function fits(text: string, maxTokens: number): boolean {
	return fittingLength(text, maxTokens) === text.length;
}

/** The text, or its start and a note that says what was cut. */
export function capText(text: string, maxTokens: number): string {
	const length = fittingLength(text, maxTokens);
	if (length === text.length) return text;
	const kept = withoutSplitCharacter(text.slice(0, length));
	return `${kept}\n[Cut to about ${maxTokens} tokens: the last ${text.length - kept.length} of ${text.length} characters are left out. Ask for less, with a filter or a page, to see the rest.]`;
}
