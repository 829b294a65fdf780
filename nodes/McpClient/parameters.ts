import type { IExecuteFunctions } from 'n8n-workflow';
import type { ClientSettings } from '../mcp';
import { callItems } from '../shared/item/callItem';

export function parametersByItem(
	context: IExecuteFunctions,
): (name: string, itemIndex: number) => unknown {
	const itemAt = callItems(context);
	return (name, itemIndex) => itemAt(itemIndex).parameter(name);
}

export function settingsByItem(
	context: IExecuteFunctions,
	_itemCount: number,
	_parameter: unknown,
): (itemIndex: number) => Promise<ClientSettings> {
	const itemAt = callItems(context);
	return async (itemIndex) => await itemAt(itemIndex).client();
}
