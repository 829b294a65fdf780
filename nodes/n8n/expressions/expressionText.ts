// What can be told of an expression from its text.

export interface Expression {
	/** Where it stands in the parameter or the credential. */
	path: string[];
	/** With n8n's leading "=". */
	text: string;
}

/** A `{{ }}` part, or a backslash escape that keeps braces from starting one. */
const PART = /\\\\|\\\{\{|\{\{(?:\\\\|\\\}\}|[^])*?(?:\}\}|$)/g;
const FROM_MODEL = /\$(?:fromai|tool)\b/i;

/** The uses of `$` that read no node's data. Any other counts as reading some. */
const NO_DATA =
	/\$(?:now|today|env|vars|secrets|execution|workflow|mode|runIndex|nodeId|nodeVersion|fromai|tool|if|ifEmpty|min|max|jmespath)\b|\$\{/gi;
/** These read a node's data, but the same for all items. */
const SAME_FOR_ALL =
	/\$\(\s*(?:'[^']*'|"[^"]*")\s*\)\s*\??\.(?:first|last|all|params|isExecuted)\b/gi;

export function expressionsIn(value: unknown, path: string[] = []): Expression[] {
	if (typeof value === 'string') return value.startsWith('=') ? [{ path, text: value }] : [];
	if (typeof value !== 'object' || value === null) return [];
	return Object.entries(value).flatMap(([key, child]) => expressionsIn(child, [...path, key]));
}

/** The text with each `{{ }}` part replaced. */
export function mapParts(text: string, replace: (part: string) => string): string {
	return text.replace(PART, (part) => (part.startsWith('{{') ? replace(part) : part));
}

export function partsOf(text: string): string[] {
	return (text.match(PART) ?? []).filter((part) => part.startsWith('{{'));
}

/** Whether typed text and expressions are mixed, as opposed to one expression for the whole field. */
export function isTemplate(text: string): boolean {
	const parts = partsOf(text);
	return parts.length > 0 && text.slice(1).trim() !== parts[0].trim();
}

export function readsModel(text: string): boolean {
	return partsOf(text).some((part) => FROM_MODEL.test(part));
}

export function readsData(text: string): boolean {
	return partsOf(text).some((part) => /\$(?:\w|[\s?.]*\()/.test(part.replace(NO_DATA, '')));
}

export function dependsOnItem(text: string): boolean {
	return readsData(mapParts(text, (part) => part.replace(SAME_FOR_ALL, '')));
}
