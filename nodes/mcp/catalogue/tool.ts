import type { JsonObject } from '../../util';

/** A tool as its server describes it. */
export interface Tool {
	name: string;
	title?: string;
	description?: string;
	inputSchema: JsonObject;
	outputSchema?: JsonObject;
	annotations?: JsonObject;
}
