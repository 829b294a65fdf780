import type { INodeProperties } from 'n8n-workflow';

const PICKERS = { executeTool: 'toolName', getPrompt: 'promptName', readResource: 'resourceUri' };

/** The line under the node on the canvas: the operation's label, and a name that is no expression. */
export function subtitleFor({ options = [] }: INodeProperties): string {
	const labels = Object.fromEntries(
		options.map((option) => ['value' in option ? option.value : '', option.name]),
	);
	const label = `(${JSON.stringify(labels)})[$parameter.operation]`;
	const name = `$rawParameter[(${JSON.stringify(PICKERS)})[$parameter.operation] ?? 'none']`;
	return `={{ [${label}, ${name}].filter((part) => part && !String(part).startsWith('=')).join(': ') }}`;
}
