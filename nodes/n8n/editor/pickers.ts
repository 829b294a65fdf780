// The fields that the nodes share, above all the pickers of a tool, a prompt and a resource.
import type { IDisplayOptions, INodeProperties } from 'n8n-workflow';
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

/** The field with further conditions, which n8n checks after the field's own. */
export function shownWhen(show: IDisplayOptions['show'], field: INodeProperties): INodeProperties {
	const own = field.displayOptions;
	return { ...field, displayOptions: { ...own, show: { ...own?.show, ...show } } };
}

/** Hides the field where the node is an agent's tool. */
export function inStep(field: INodeProperties): INodeProperties {
	return shownWhen({ '@tool': [false] }, field);
}

export function noticeField(name: string, text: string): INodeProperties {
	return { displayName: text, name, type: 'notice', default: '' };
}

/**
 * The editor takes any node with "tool" in its type for an agent tool, and this package's name has
 * that word. Unless a parameter mentions $fromAI, it tells the user to press a button that is not there.
 */
export const noModelHintField: INodeProperties = {
	displayName: 'No Model Hint',
	name: 'noModelHint',
	type: 'hidden',
	default: 'needs no $fromAI',
	displayOptions: { show: { '@tool': [false] } },
};

export const toolNameField: INodeProperties = {
	displayName: 'Tool Name',
	name: 'toolName',
	type: 'string',
	required: true,
	default: '',
	description: "Which of the server's tools to run",
};

export const resourceUriField: INodeProperties = {
	displayName: 'Resource URI',
	name: 'resourceUri',
	type: 'string',
	required: true,
	default: '',
	description: "Which of the server's files or documents to read. Its URI is its address there.",
};

export const serverField: INodeProperties = {
	// eslint-disable-next-line n8n-nodes-base/node-param-display-name-wrong-for-dynamic-options -- a server has no ID
	displayName: 'Server',
	name: 'server',
	type: 'options',
	typeOptions: { loadOptionsMethod: 'getServers' },
	default: '',
	displayOptions: { show: { connectionType: ['config'] } },
	// eslint-disable-next-line n8n-nodes-base/node-param-description-wrong-for-dynamic-options -- as above
	description:
		'Which server of the pasted configuration to ask. A list operation can ask all of them; reading needs one.',
};

/** The modes of a picker whose arguments start as a form. */
export const FORM_MODES = ['list', 'name'];

/** The field with a searchable list. A plain string in it stays valid. */
export function withList(
	field: INodeProperties,
	method: string,
	typed: string,
	typedMode = 'text',
): INodeProperties {
	return inStep({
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

/** A parameter of the chosen tool. The editor empties a picker, and no other field, when the tool changes. */
export function toolParameterPicker(field: INodeProperties): INodeProperties {
	const { displayOptions: _, ...picker } = withList(field, 'findParameters', 'By Name');
	return { ...picker, typeOptions: { loadOptionsDependsOn: ['toolName.value'] } };
}

/**
 * The picker above a form. Release 0.1.0 saved By Name as the mode "text", whose arguments are JSON.
 * Other nodes get the mode "name" for it, so that leaving the list does not drop a filled form.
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
		// An imported node may hold a picked tool with the switch off. With `options`, the editor also
		// resets the picked tool when the user turns the switch off.
		{
			...picker,
			options: [{ name: 'None', value: '' }],
			displayOptions: { show: { ...when(false), ...isLocator } },
		},
		{ ...byModel, displayOptions: { show: when(false), hide: isLocator } },
	];
}
