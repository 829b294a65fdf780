import type { JsonObject } from '../util';

/** Base64 that a model is not shown. */
export interface Cut {
	/** The data as a content block. */
	block: JsonObject & { data: string };
	/** Where it was part of a text: how it was written there, and whether that text is JSON. */
	inText?: { spelling: string; isJson: boolean };
}

/** Gives the name under which the data is kept, if it is. */
export type Keep = (cut: Cut) => string | undefined;

export const FILE_PREFIX = 'n8n-file:';
/** Finds what `noteOf` writes. */
export const NOTE =
	/\[about (\d+) bytes of binary data left out(?:; send it on as n8n-file:(f\d+))?\]/;

export function sizeOf({ block }: Cut): number {
	return Math.round((block.data.length * 3) / 4);
}

export function noteOf(cut: Cut, keep: Keep): string {
	const name = keep(cut);
	const use = name === undefined ? '' : `; send it on as ${FILE_PREFIX}${name}`;
	return `[about ${sizeOf(cut)} bytes of binary data left out${use}]`;
}
