import { startsWithKey } from './looseJson';
import { cleanField, invalid, refuseMasked, unquote, withoutFence } from './text';

const LAUNCHER = /^(?:\$\s+)?(?:npx|uvx|uv|node|python3?|docker|bunx?|deno|pnpm|pipx|cmd|claude)\s/;
const EXAMPLE = 'such as https://example.com/mcp';

/** Gives the http or https URL in the text. No message quotes it, since it may hold a key. */
export function parseUrl(text: string, field: string): string {
	const url = unwrap(withoutFence(cleanField(text, field)).trim());
	refuseMasked(url, field);
	if (url === '') throw invalid(`${field} is empty. Enter the server's address, ${EXAMPLE}.`);
	if (url.startsWith('{') || startsWithKey(url)) {
		throw invalid(
			`${field} holds a JSON configuration. Paste that into a Pasted Configuration credential, or enter only the address here.`,
		);
	}
	if (LAUNCHER.test(url)) {
		throw invalid(
			`${field} holds a command, but must be an address. For a server that a command starts, use the Command Line credential.`,
		);
	}
	if (!/^https?:\/\/[^/]/i.test(url)) {
		// A guess between the two could send a key unencrypted.
		throw invalid(
			`${field} must start with https:// or http://, ${EXAMPLE}. A server on your own machine or network usually has http://.`,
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
