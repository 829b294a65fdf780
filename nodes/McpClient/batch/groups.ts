// Items Parameter: which of a step's items go in one call.
import { isDeepStrictEqual } from 'node:util';
import { chosenTool } from '../../n8n/editor/argumentInput';
import type { CallItem } from '../../n8n/expressions/callItem';
import { dependsOnItem, expressionsIn } from '../../n8n/expressions/expressionText';
import type { JsonObject } from '../../util';
import { ownArguments } from '../operations/stepArguments';
import { serversKey } from './rateLimit';

/** Neighbours whose calls would be the same, as no item may be sent with another's settings. */
export async function inGroups(
	items: number[],
	size: number,
	itemAt: (item: number) => CallItem,
	entered: JsonObject,
): Promise<number[][]> {
	if (size === 1) return items.map((item) => [item]);
	const differs = expressionsIn(entered).some(({ text }) => dependsOnItem(text));
	const callOf = async ({ client, parameter }: CallItem): Promise<unknown[]> => {
		const settings = await client();
		const values = { parameter, entered };
		const own = differs ? [chosenTool(values), ownArguments(values), parameter('options')] : [];
		return [serversKey(settings), settings.limits, ...own];
	};
	const groups: number[][] = [];
	let before: unknown;
	for (const item of items) {
		// An item whose settings cannot be read goes alone, and fails in its turn.
		const call = await callOf(itemAt(item)).catch(() => Symbol());
		const last = groups.at(-1);
		if (last && last.length < size && isDeepStrictEqual(call, before)) last.push(item);
		else groups.push([item]);
		before = call;
	}
	return groups;
}
