import type { INode } from 'n8n-workflow';

const nodes = new WeakMap<object, INode>();

/** Each `getNode` copies the whole node, with its form, so a context's readers share one copy. */
export function nodeOf(context: { getNode(): INode }): Readonly<INode> {
	const node = nodes.get(context) ?? context.getNode();
	nodes.set(context, node);
	return node;
}
