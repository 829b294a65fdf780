import { createHash } from 'node:crypto';
import type { IDataObject } from 'n8n-workflow';
import { connectionTypeOf } from '../n8n/credentials/nodeCredential';
import { canonicalJson, parseJson, textOrNothing, valueAt } from '../util';
import type { Context } from './context';

/** 72 bits. */
export const DIGEST_LENGTH = 12;

export function digest(value: unknown): string {
	const hash = createHash('sha256').update(canonicalJson(value));
	return hash.digest('base64url').slice(0, DIGEST_LENGTH);
}

/**
 * What the trigger has seen, as digests in the workflow's static data. n8n saves that on publishing
 * and with each event, so a change is set here only when its items are ready to go.
 */
export class Memory {
	private readonly data: IDataObject;
	private readonly source: string;

	/** @param watched With another of these, or another credential, the memory starts afresh. */
	constructor(context: Context, watched: unknown[]) {
		const { credentials, parameters } = context.getNode();
		const credential = credentials?.[connectionTypeOf(context).credential]?.id;
		this.data = context.getWorkflowStaticData('node');
		this.source = digest([credential, parameters.event, watched]);
	}

	get isEmpty(): boolean {
		return this.data.source !== this.source;
	}

	/** Undefined until a first look has been taken. Each server of several is a part. */
	get(part = ''): string | undefined {
		return this.parts().get(part);
	}

	set(text: string, part = ''): void {
		const parts = this.parts();
		if (parts.get(part) === text) return;
		// As text, since n8n wraps each object and list in static data in a proxy.
		this.data.seen = JSON.stringify([...parts.set(part, text)]);
		this.data.source = this.source;
	}

	private parts(): Map<string, string> {
		return textPairsIn(this.isEmpty ? undefined : textOrNothing(this.data.seen));
	}
}

/** Reads back the JSON of a map's entries. */
export function textPairsIn(json = ''): Map<string, string> {
	const pairs = parseJson(json);
	if (!Array.isArray(pairs)) return new Map();
	return new Map(pairs.map((pair) => [String(valueAt(pair, 0)), String(valueAt(pair, 1))]));
}
