import { createRequire } from 'node:module';
import { isObject } from '../../mcp';

/**
 * The tools in n8n's own toolkit class, as a worker behind the MCP Server Trigger takes no other
 * group. n8n 1.x lacks the class, and takes the array.
 */
export function asHostToolkit(tools: object[]): unknown {
	try {
		const core: unknown = require.main && createRequire(require.main.filename)('n8n-core');
		const toolkitClass = isObject(core) ? core.StructuredToolkit : undefined;
		return typeof toolkitClass === 'function' ? Reflect.construct(toolkitClass, [tools]) : tools;
	} catch {
		return tools;
	}
}
