import type { INode } from 'n8n-workflow';
import { ifPresent, readHost } from './host';

/** Each `getNode` copies the whole node with its form, which a batch would do for every item. */
export function nodeOf(context: { getNode(): INode }): Readonly<INode> {
	return ifPresent(readHost(context).node) ?? context.getNode();
}
