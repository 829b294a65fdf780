// The options that the node has only as an agent's tool.
import type { IDisplayOptions, INodeProperties } from 'n8n-workflow';
import { resultLimitOption } from '../../shared/callOptions';
import { instructionsOption } from '../../shared/model/instructions';
import { sendFilesAsOption } from '../../shared/model/namedFiles';
import { onFromVersion2 } from '../../shared/versionedOption';

function inTool(option: INodeProperties, show: IDisplayOptions['show'] = {}): INodeProperties {
	return { ...option, displayOptions: { show: { '@tool': [true], ...show } } };
}

export const agentOptions: INodeProperties[] = [
	...onFromVersion2(inTool(instructionsOption, { '/operation': ['listTools'] })),
	inTool(resultLimitOption),
	inTool(sendFilesAsOption, { '/operation': ['executeTool'] }),
];
