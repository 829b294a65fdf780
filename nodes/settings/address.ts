export interface CommandAddress {
	kind: 'command';
	command: string;
	args: string[];
	env: Record<string, string>;
	cwd?: string;
	/** It is from a pasted configuration, so that is the field which a message names. */
	isPasted?: boolean;
}

export interface RemoteAddress {
	/** The transport to try first; the other one is tried when the server turns it down. */
	kind: 'http' | 'sse';
	url: string;
	headers: Record<string, string>;
	/** Where an SSE server takes messages, in place of the address that it announces. */
	messagesUrl?: string;
}

export type ServerAddress = CommandAddress | RemoteAddress;
