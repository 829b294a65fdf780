// The only door into the core. Nothing named here may load the SDK or the HTTP client: n8n's start would pay.
import type { NetworkRules } from './settings';

export { argumentsForLog, auditLine } from './call/auditLine';
export { unknownToolFault } from './call/callFaults';
export { type CallRecord, type CallRecorder, outcomeOf } from './call/callRecord';
export { callTool } from './call/callTool';
export { readArguments } from './call/readArguments';
export { namesOn, serverOfTool, toolNamed } from './call/route';
export {
	type Catalogue,
	type UnreachableServer,
	catalogueOf,
	describeUnreachable,
	listTools,
} from './catalogue/catalogue';
export { inspectServers, whereaboutsOf } from './catalogue/inspect';
export {
	type ResourceList,
	chooseServer,
	getPrompt,
	listEntries,
	narrowToServer,
	readResource,
} from './call/resources';
export { searchTools } from './catalogue/searchTools';
export { type ServerCatalogue, limitProblems } from './catalogue/serverCatalogue';
export type { Tool } from './catalogue/tool';
export { Follower } from './follow/follower';
export * from './follow/subjects';
export { type Secret, createMask } from './mask';
export { parseAccess } from './policy/access';
export { parseArgumentLimits } from './policy/argumentLimits';
export { parameterPaths, readRules as parseFixedArguments } from './policy/argumentRule';
export { excludes } from './policy/restrictions';
export { parsePolicy } from './policy/policy';
export { ToolList } from './policy/toolList';
export * from './pool/connectionScope';
export { describeType, repairArguments } from './schema/arguments';
export * from './schema/resolvedSchema';
export { keysAmong, secretsOf, secretsOfVariables } from './secrets';
export * from './session/elicitation';
export { clearNegotiationCache } from './session/negotiation';
export * from './settings';
export { toWire } from './transport/wireForm';
export { forwardedVariables } from './transport/stdio/command';
export { n8nFolder, sentFilesFolder } from './transport/stdio/hostPaths';
export { folderForSentFiles, isWithinAccess } from './transport/stdio/serverFiles';

export async function announcedIssuers(url: string, network: NetworkRules): Promise<string[]> {
	return await (await import('./transport/http/issuers')).discoverIssuers(url, network);
}
