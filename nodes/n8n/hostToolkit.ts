import { createRequire } from 'node:module';

function findToolkitClass(): unknown {
	try {
		return require.main && createRequire(require.main.filename)('n8n-core').StructuredToolkit;
	} catch {
		return undefined;
	}
}

/**
 * The tools in n8n's own toolkit class, as a worker behind the MCP Server Trigger takes no other
 * group. n8n 1.x lacks the class, and takes the array.
 */
export function asHostToolkit(tools: object[]): unknown {
	const toolkitClass = findToolkitClass();
	return typeof toolkitClass === 'function' ? Reflect.construct(toolkitClass, [tools]) : tools;
}
