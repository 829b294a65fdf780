// The versions of MCP Client and MCP Toolkit differ only in these defaults. n8n saves no value that
// equals its default, so changing one would change the workflows that users have saved.
import type { INodeProperties } from 'n8n-workflow';
import { valueAt } from '../util';

const DEFAULTS: Record<number, Record<string, string | boolean>> = {
	1: { output: 'result', readLongResults: false, serverInstructions: false },
	2: { output: 'data', readLongResults: true, serverInstructions: true },
};

/** The field once for each version, with that version's default. */
export function withVersionDefaults(field: INodeProperties): INodeProperties[] {
	return Object.entries(DEFAULTS).map(([version, defaults]) => ({
		...field,
		default: defaults[field.name],
		displayOptions: { show: { ...field.displayOptions?.show, '@version': [Number(version)] } },
	}));
}

/** A switch under Options. n8n fills in no default for an option that was not added. */
export function isOn(options: unknown, name: string, typeVersion: number): boolean {
	const given = valueAt(options, name);
	return (given === undefined ? DEFAULTS[typeVersion][name] : given) === true;
}
