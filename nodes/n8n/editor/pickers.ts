import type { INodeProperties } from 'n8n-workflow';
import { type JsonObject, isObject } from '../../util';

/** A node's parameters, for one item or as they stand in the editor. */
export interface NodeValues {
	parameter(name: string): unknown;
	/** As they were entered, before expressions are evaluated. */
	entered: JsonObject;
}

/** A parameter that is a plain string, or the value of a picker. */
export function textParameter(request: Pick<NodeValues, 'parameter'>, name: string): string {
	const value = request.parameter(name);
	return String((isObject(value) ? value.value : value) ?? '').trim();
}

/** The modes of a picker whose arguments start as a form. */
export const FORM_MODES = ['list', 'name'];

/** The field with a searchable list. A plain string in it stays valid. */
export function withList(
	field: INodeProperties,
	method: string,
	typed: string,
	typedMode = 'text',
): INodeProperties {
	return inWorkflow({
		...field,
		type: 'resourceLocator',
		default: { mode: 'list', value: '' },
		modes: [
			{
				displayName: 'From List',
				name: 'list',
				type: 'list',
				typeOptions: { searchListMethod: method, searchable: true },
			},
			{ displayName: typed, name: typedMode, type: 'string' },
		],
	});
}

/**
 * The picker above a form. Saved nodes in the mode "text" default to JSON, so leaving the list for
 * that mode would drop a filled form. By Name is therefore "name" for all but those nodes.
 */
export function namePicker(field: INodeProperties, method: string): INodeProperties[] {
	const show = { '@tool': [false] };
	const current = { [`/${field.name}.mode`]: FORM_MODES };
	return [
		{
			...withList(field, method, 'By Name', 'name'),
			displayOptions: { show: { ...show, ...current } },
		},
		{ ...withList(field, method, 'By Name'), displayOptions: { show, hide: current } },
	];
}

/** An agent's tool leaves the name to the model, until the switch asks for the list. */
export function agentPicker(
	field: INodeProperties,
	method: string,
	byModel: INodeProperties,
): INodeProperties[] {
	const when = (pickTool: boolean) => ({ '@tool': [true], pickTool: [pickTool] });
	const isLocator = { [`/${field.name}.mode`]: [...FORM_MODES, 'text'] };
	const picker = withList(field, method, 'By Name', 'name');
	return [
		{
			displayName: 'Pick One Tool From a List',
			name: 'pickTool',
			type: 'boolean',
			noDataExpression: true,
			default: false,
			displayOptions: { show: { '@tool': [true] } },
			description:
				'Whether this node always runs one tool, with a form in which you fix some values and leave others to the model. Otherwise the model names the tool.',
		},
		{ ...picker, displayOptions: { show: when(true) } },
		// For an imported node. And as the switch goes off, the editor resets a value that is no option.
		{
			...picker,
			options: [{ name: 'None', value: '' }],
			displayOptions: { show: { ...when(false), ...isLocator } },
		},
		{ ...byModel, displayOptions: { show: when(false), hide: isLocator } },
	];
}

export function inWorkflow(field: INodeProperties): INodeProperties {
	return {
		...field,
		displayOptions: { show: { ...field.displayOptions?.show, '@tool': [false] } },
	};
}
