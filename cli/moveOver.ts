#!/usr/bin/env node
import { parseArgs } from 'node:util';
import { messageOf } from '../nodes/util';
import { moveExport } from './moveExport';

const USAGE = `Usage: n8n-mcp-move-over <export> [<output>] [--keep-ids]

Rewrites workflows and credentials that were made with n8n-nodes-mcp for n8n-nodes-mcp-toolkit.

  <export>    a JSON file exported from n8n, or a folder made with --separate
  <output>    a file or folder that does not exist yet; by default <export> with ".moved" added
  --keep-ids  keep the IDs of credentials, so that importing them replaces the old ones;
              give it for the workflows too`;

function main(): string {
	const { values, positionals } = parseArgs({
		allowPositionals: true,
		options: { 'keep-ids': { type: 'boolean' }, help: { type: 'boolean', short: 'h' } },
	});
	if (values.help) return USAGE;
	if (positionals.length < 1 || positionals.length > 2) throw new Error(USAGE);
	const [input, output] = positionals;
	return moveExport(input, output, values['keep-ids'] === true).join('\n');
}

try {
	console.log(main());
} catch (error) {
	console.error(messageOf(error));
	process.exitCode = 1;
}
