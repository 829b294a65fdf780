// What an execution that has begun to wait may still do, for which n8n has no public method.
import { isObject, valueAt } from '../util';

const OUR_NODES = /\.mcp(Client|ClientTool|Toolkit)$/;

function linked(workflow: unknown, side: string, name: string, ignoredKind?: string): string[] {
	const kinds = valueAt(workflow, side, name);
	return Object.entries(isObject(kinds) ? kinds : {})
		.flatMap(([kind, ports]) => (kind !== ignoredKind && Array.isArray(ports) ? ports.flat() : []))
		.flatMap((link: unknown) => (isObject(link) ? [String(link.node)] : []));
}

/** Whether a node of this package can run after the wait. Where that cannot be read, one can. */
export function mayUseServersAgain(workflow: unknown, outcome: unknown): boolean {
	const stack = valueAt(outcome, 'data', 'executionData', 'nodeExecutionStack');
	const merges = valueAt(outcome, 'data', 'executionData', 'waitingExecution');
	const sides = ['connectionsBySourceNode', 'connectionsByDestinationNode'];
	if (!Array.isArray(stack) || !sides.every((side) => isObject(valueAt(workflow, side))))
		return true;
	const ahead = new Set([
		...stack.map((step) => String(valueAt(step, 'node', 'name'))),
		...Object.keys(isObject(merges) ? merges : {}),
	]);
	// The loop also visits what it adds: the nodes that follow, and the sub-nodes of each.
	for (const name of ahead) {
		const type = valueAt(workflow, 'nodes', name, 'type');
		if (typeof type !== 'string' || OUR_NODES.test(type)) return true;
		for (const next of linked(workflow, sides[0], name)) ahead.add(next);
		for (const subNode of linked(workflow, sides[1], name, 'main')) ahead.add(subNode);
	}
	return false;
}
