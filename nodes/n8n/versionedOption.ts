import type { INodeProperties } from 'n8n-workflow';
import { isObject } from '../util';

/** A switch under Options that is on in version 2 of a node, and off in version 1. */
export function onFromVersion2(option: INodeProperties): INodeProperties[] {
	return [1, 2].map((version) => ({
		...option,
		default: version === 2,
		displayOptions: { show: { ...option.displayOptions?.show, '@version': [version] } },
	}));
}

export function isOn(options: unknown, name: string, typeVersion: number): boolean {
	const given = isObject(options) ? options[name] : undefined;
	return given === undefined ? typeVersion >= 2 : given === true;
}
