// The part of the node's panel in which the arguments of a tool or a prompt are entered.
import type { IDisplayOptions, INodeProperties } from 'n8n-workflow';
import { type ArgumentInput, TOOL_INPUT } from './argumentInput';
import { FORM_MODES, noticeField } from './pickers';

type Conditions = NonNullable<IDisplayOptions['hide']>;

export const toolParametersField: INodeProperties = {
	displayName: 'Tool Parameters',
	name: 'toolParameters',
	type: 'json',
	default: '{}',
	description: 'The values for the tool, as JSON: {"city": "Oslo", "nights": 2}',
};

const inputMode: INodeProperties = {
	displayName: 'Input Mode',
	name: 'inputMode',
	type: 'options',
	noDataExpression: true,
	options: [
		{ name: 'Form', value: 'form', description: 'Fill in one field for each value' },
		{
			name: 'JSON',
			value: 'json',
			description: 'Write all values as one JSON object. Switching to this empties the form.',
		},
	],
	default: 'json',
};

/** n8n cuts a label at the edge of the panel. Only a list of options shows long text from a server. */
function descriptionsField({ picker, descriptions, noun, entry }: ArgumentInput): INodeProperties {
	return {
		displayName: `About This ${noun[0].toUpperCase()}${noun.slice(1)}`,
		name: 'about',
		type: 'options',
		noDataExpression: true,
		allowArbitraryValues: true,
		default: '',
		typeOptions: { loadOptionsMethod: descriptions, loadOptionsDependsOn: [`${picker}.value`] },
		displayOptions: { show: { [`/${picker}.mode`]: ['list'] }, hide: { [`/${picker}`]: [''] } },
		description: `The server's whole description of the ${noun} and its ${entry}s. For reading only: a choice here changes nothing.`,
	};
}

function formVariants(input: ArgumentInput, displayName: string): INodeProperties[] {
	const { picker, entry } = input;
	const form = (
		mode: 'add' | 'map',
		isTool: boolean,
		{ show, hide = {} }: { show?: Conditions; hide?: Conditions } = {},
	): INodeProperties => ({
		displayName,
		name: input.form,
		type: 'resourceMapper',
		noDataExpression: true,
		default: { mappingMode: 'defineBelow', value: null },
		displayOptions: { show: { '@tool': [isTool], inputMode: ['form'], ...show }, hide },
		typeOptions: {
			loadOptionsDependsOn: [`${picker}.value`],
			resourceMapper: {
				resourceMapperMethod: input.method,
				mode,
				valuesLabel: displayName,
				fieldWords: { singular: entry, plural: `${entry}s` },
				addAllFields: true,
				hideNoDataError: true,
				supportAutoMap: input === TOOL_INPUT && !isTool,
			},
		},
	});
	if (input !== TOOL_INPUT) return [form('add', false)];
	// With any of these the node fills a parameter itself. In the mode 'map', n8n demands no value.
	const files: Conditions = { '/files.values[0]': [{ _cnd: { exists: true } }] };
	const paging = { '/paging': ['cursor', 'page', 'offset'] };
	const items: Conditions = { '/options.itemsParameter': [{ _cnd: { exists: true } }] };
	return [
		form('add', true, { show: { [`/${picker}.mode`]: FORM_MODES } }),
		form('add', false, { hide: { ...files, ...paging, ...items } }),
		form('map', false, { show: files }),
		form('map', false, { show: paging, hide: files }),
		form('map', false, { show: items, hide: { ...files, ...paging } }),
	];
}

/**
 * Input Mode defaults to Form, but to JSON where the name is a plain string or was typed in release
 * 0.1.0. n8n saves no default, so only the picker's mode tells such a node from a new one.
 * @param byModel the JSON field as an agent's tool has it
 */
export function argumentFields(
	input: ArgumentInput,
	json: INodeProperties,
	byModel?: INodeProperties,
): INodeProperties[] {
	const picked = { [`/${input.picker}.mode`]: FORM_MODES };
	const inStep = { '@tool': [false] };
	const inTool = { '@tool': [true] };
	// The editor drops a value whose name it no longer shows. Under this notice the JSON is kept.
	const notice = (text: string, where: Conditions, hide: Conditions = {}): INodeProperties => ({
		...noticeField(json.name, text),
		default: '{}',
		displayOptions: { show: { ...where, inputMode: ['form'] }, hide },
	});
	const autoMapped = { [`/${input.form}.mappingMode`]: ['autoMapInputData'] };
	const besideMapped: INodeProperties = {
		...json,
		displayName: 'Further Values',
		description: 'What is sent beside the fields of each item, as JSON: {"table": "orders"}',
		displayOptions: { show: { ...inStep, inputMode: ['form'], ...autoMapped } },
	};
	const asStep = [
		descriptionsField(input),
		{ ...inputMode, default: 'form', displayOptions: { show: picked } },
		{ ...inputMode, displayOptions: { show: inStep, hide: picked } },
		{ ...json, displayOptions: { show: { ...inStep, inputMode: ['json'] } } },
		...formVariants(input, json.displayName),
		notice(
			'An optional field that is empty is not sent. A one-line box takes several lines once you switch it to Expression.',
			inStep,
			autoMapped,
		),
		...(input === TOOL_INPUT ? [besideMapped] : []),
	];
	if (!byModel) return asStep;
	if (input !== TOOL_INPUT) return [...asStep, byModel];
	// An open panel keeps the last Input Mode after that field has gone, so the picker counts too.
	return [
		...asStep,
		{ ...byModel, displayOptions: { show: inTool, hide: picked } },
		{ ...byModel, displayOptions: { show: { ...inTool, ...picked, inputMode: ['json'] } } },
		notice(
			'Press ✦ beside each field that the model should fill in. What you type is fixed, and an empty field is not sent.',
			{ ...inTool, ...picked },
		),
	];
}
