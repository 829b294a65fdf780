// The options that the node has only as an agent's tool.
import type { IDisplayOptions, INodeProperties } from 'n8n-workflow';
import { instructionsOption } from '../../agent/instructions';
import { sendFilesAsOption } from '../../agent/namedFiles';
import { resultLimitOption } from '../../n8n/callOptions';
import { onFromVersion2 } from '../../n8n/versionedOption';

function inTool(option: INodeProperties, show: IDisplayOptions['show'] = {}): INodeProperties {
	return { ...option, displayOptions: { show: { '@tool': [true], ...show } } };
}

export const agentOptions: INodeProperties[] = [
	...onFromVersion2(inTool(instructionsOption, { '/operation': ['listTools'] })),
	inTool(resultLimitOption),
	inTool(sendFilesAsOption, { '/operation': ['executeTool'] }),
];
