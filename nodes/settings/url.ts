import { isConfiguration } from './commandLine';
import { cleanField, invalid, unquote, withoutFence } from './text';

const EXAMPLE = 'such as https://example.com/mcp';

/** Gives the http or https URL in the text. No message quotes it, since it may hold a key. */
export function parseUrl(text: string, field: string): string {
	const url = unwrap(withoutFence(cleanField(text, field)).trim());
	if (url === '') throw invalid(`${field} is empty. Enter the server's address, ${EXAMPLE}.`);
	if (isConfiguration(url)) {
		throw invalid(
			`${field} holds settings for another app. In the node, set Connection Type to Pasted Configuration and paste them there, or enter only the address here.`,
		);
	}
	if (!/^https?:\/\/[^/]/i.test(url)) {
		// A guess between the two could send a key unencrypted.
		throw invalid(
			`${field} must start with https:// or http://, ${EXAMPLE}. A server on your own machine or network usually has http://. For one that a command starts, use the Command Line credential.`,
		);
	}
	if (/\s/.test(url)) {
		throw invalid(
			`${field} holds a space or a line break. Enter the address alone, and write a space that belongs to it as %20.`,
		);
	}
	if (!URL.canParse(url)) {
		throw invalid(
			`${field} is not a valid address. Check its host and port, replace any placeholder, and in a password write # as %23, / as %2F and ? as %3F.`,
		);
	}
	return url;
}

function unwrap(text: string): string {
	const bare = unquote(text.replace(/^(["'“].*["'”]),$/, '$1')).trim();
	const match = /^<(.*)>$/s.exec(bare) ?? /^\[[^\]]*\]\((.*)\)$/s.exec(bare);
	return match ? match[1].trim() : bare;
}
