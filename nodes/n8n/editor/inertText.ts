// The editor saves a server's names and labels inside the node, where n8n evaluates any text that
// starts with "=", and puts that sign before a chosen value that holds "{{".
import { escape, unescape } from 'node:querystring';
import { shorten } from '../../util';

const ENCODED = '%:';
const LABEL_LENGTH = 120;

export function couldBecomeExpression(text: string): boolean {
	return text.startsWith('=') || text.includes('{{');
}

/** n8n offers a model an argument for each "$fromAI(" in a tool node, in an expression or not. */
export function withoutFromAi(text: string): string {
	return text.replace(/\$(?=fromai)/gi, '$ ');
}

/** Also hides what n8n's form cannot hold: empty text, keys that break its paths, and markup. */
export function encodeText(text: string): string {
	const isPlain =
		!couldBecomeExpression(text) &&
		withoutFromAi(text) === text &&
		!text.startsWith(ENCODED) &&
		!/^$|["\\<]|^prototype$/.test(text) &&
		!(text in Object.prototype);
	return isPlain ? text : ENCODED + escape(Buffer.from(text).toString());
}

export function decodeText(text: string): string {
	return text.startsWith(ENCODED) ? unescape(text.slice(ENCODED.length)) : text;
}

/** One line that shows a name with its description, as n8n's lists and forms have no other place for it. */
export function labelOf(name: string, description = ''): string {
	const summary = shorten(description.trim(), LABEL_LENGTH).replace(/\s+/g, ' ');
	const label = withoutFromAi(summary === '' ? name : `${name} – ${summary}`);
	return label.startsWith('=') ? ` ${label}` : label;
}

/** The editor shows a description as HTML. */
export function escapeHtml(text: string): string {
	return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
