// Where a server is. A URL may be typed bare, in quotes or backticks, as <url> or as [text](url).
import { unquote } from './quotes';
import { cleanField, configurationIn, invalid, isConfiguration, withoutFence } from './text';

export interface CommandAddress {
	kind: 'command';
	command: string;
	args: string[];
	env: Record<string, string>;
	cwd?: string;
	/** It is from a pasted configuration, so that is the field which a message names. */
	isPasted?: boolean;
}

export interface RemoteAddress {
	/** The transport to try first; the other one is tried when the server turns it down. */
	kind: 'http' | 'sse';
	url: string;
	headers: Record<string, string>;
	/** Where an SSE server takes messages, in place of the address that it announces. */
	messagesUrl?: string;
}

export type ServerAddress = CommandAddress | RemoteAddress;

const EXAMPLE = 'such as https://example.com/mcp';

/** Gives the http or https URL in the text. No message quotes it, since it may hold a key. */
export function parseUrl(text: string, field: string): string {
	const url = unwrap(withoutFence(cleanField(text, field)).trim());
	if (url === '') throw invalid(`${field} is empty. Enter the server's address, ${EXAMPLE}.`);
	if (isConfiguration(url)) throw configurationIn(field, 'the address');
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
