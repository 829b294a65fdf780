import { findPairs } from './enclosed';
import { startsWithKey } from './looseJson';
import { invalid, lineAt } from './text';

const FENCE_ON_ITS_LINE = /^[ \t]*(?:```+|~~~+)(?=[ \t]*(?:[\w-]+[ \t]*)?$)/m;
const KEY = /["'“”]\s*:|\b(?:command|url):/;
const SERVER_KEY = /(?:command|url|Url|Servers|servers)["'“”]?\s*:/;
const JSON_START =
	/^[ \t\u00A0]*(?:\[\s*\{|["'“][^"'“”\n]*["'”]\s*:)|\{\s*(?:["'“”„‘}]|\/[/*]|\.{3}|\w+:|#)/m;

/** Gives the JSON in a piece of a README, each block padded so that its line numbers stay. */
export function findJsonBlocks(text: string, field: string): string[] {
	const blocks = (
		isJson(text) ? [text.replace(/```\s*$/, '')] : (fencedBlocks(text, field) ?? [text])
	)
		.map(withoutProse)
		.filter((block) => block !== undefined);
	if (blocks.length > 0) return blocks;
	throw invalid(`${field} ${describe(text)}`);
}

function isJson(text: string): boolean {
	return text.trimStart().startsWith('{') || startsWithKey(text);
}

function fencedBlocks(text: string, field: string): string[] | undefined {
	const parts = text.split(FENCE_ON_ITS_LINE.test(text) ? FENCE_ON_ITS_LINE : /```+/);
	const blocks: string[] = [];
	let line = 1;
	for (const [index, part] of parts.entries()) {
		if (index % 2 === 1 && SERVER_KEY.test(part)) blocks.push('\n'.repeat(line - 1) + part);
		if (blocks.length > 20) {
			throw invalid(
				`${field} holds more than the limit of 20 code blocks. Paste only those you need.`,
			);
		}
		line += lineAt(part, part.length) - 1;
	}
	return blocks.length > 0 ? blocks : undefined;
}

function withoutProse(block: string): string | undefined {
	const text = block
		.replace(/^[ \t]*(?:\/\/|#)[^\n]*\n/gm, '\n')
		.replace(/^\s*\/\*[^]*?\*\//, (comment) => comment.replace(/[^\n]/g, ''));
	const start = text.search(JSON_START);
	if (start === -1) return undefined;
	const body = text.slice(start).trimStart();
	const end = startsWithKey(body) ? undefined : findPairs(body).get(0);
	// What follows is dropped only when it cannot be more settings.
	const json = end !== undefined && !KEY.test(body.slice(end)) ? body.slice(0, end + 1) : body;
	return '\n'.repeat(lineAt(text, start) - 1) + json;
}

function describe(text: string): string {
	const example = '{"mcpServers": {"name": {"command": "npx", "args": ["-y", "package"]}}}';
	if (text.trim() === '') return `is empty. Paste the block from the server's README: ${example}`;
	return `holds no block of settings. Paste the one that the README gives for Claude, Cursor, VS Code or Codex, such as ${example}. For a command alone, use the Command Line credential, and for a URL alone the HTTP Streamable credential. YAML is not read.`;
}
