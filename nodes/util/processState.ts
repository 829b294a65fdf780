declare global {
	/** All that lasts as long as the process. Each owner declares its own member beside its code. */
	// eslint-disable-next-line @typescript-eslint/no-empty-object-type
	interface McpToolkitState {}
	/** The number rises whenever a release changes the shape of what is kept here. */
	var mcpToolkitState3: McpToolkitState | undefined;
}

/** On globalThis, as installing or updating any package makes n8n load this code again. */
export function processState(): McpToolkitState {
	return (globalThis.mcpToolkitState3 ??= {});
}
