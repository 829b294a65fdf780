import { createRequire } from 'node:module';
import { valueAt } from '../util';

function findToolkitClass(): unknown {
	try {
		const core: unknown = require.main && createRequire(require.main.filename)('n8n-core');
		return valueAt(core, 'StructuredToolkit') ?? false;
	} catch {
		return false;
	}
}

let toolkitClass: unknown;

/**
 * The tools in n8n's own toolkit class, as a worker behind the MCP Server Trigger takes no other
 * group. n8n 1.x lacks the class, and takes the array.
 */
export function asHostToolkit(tools: object[]): unknown {
	toolkitClass ??= findToolkitClass();
	return typeof toolkitClass === 'function' ? Reflect.construct(toolkitClass, [tools]) : tools;
}
