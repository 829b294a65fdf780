// The only door into the core. Nothing named here may load the SDK or the HTTP client: n8n's start would pay.
export { argumentsForLog, auditLine } from './call/auditLine';
export { unknownToolFault } from './call/callFaults';
export { callTool } from './call/callTool';
export { type CallLedger, type CallRecord, outcomeOf } from './call/ledger';
export { readArguments } from './call/readArguments';
export { serverOfTool } from './call/route';
export { schemaOfTool, toolNamed } from './call/schemaOfTool';
export {
	type Catalogue,
	type ServerCatalogue,
	type UnreachableServer,
	askEachServer,
	catalogueOf,
	describeUnreachable,
	listTools,
	namesOf,
} from './catalogue/catalogue';
export { inspectServers, whereaboutsOf } from './catalogue/inspect';
export {
	type ResourceList,
	chooseServer,
	getPrompt,
	listEntries,
	narrowToServer,
	readResource,
} from './catalogue/resources';
export { searchTools } from './catalogue/search/searchTools';
export type { Tool } from './catalogue/tool';
export { limitProblems } from './catalogue/underLimits';
export { Fault, messageOf } from './fault';
export { Follower } from './follow/follower';
export {
	type Subject,
	type ToolPrints,
	readOnce,
	resourceSubject,
	toolsSubject,
} from './follow/subjects';
export { endUnusedShared } from './follow/unusedShared';
export {
	type JsonObject,
	canonicalJson,
	isObject,
	nestsDeeperThan,
	objectsIn,
	parseJson,
	textOrNothing,
	valueAt,
} from './json';
export { parseJsonKeepingDigits, unfence } from './jsonText';
export { DEFAULT_TIME, LIMITS } from './limits';
export { LongNumber } from './longNumber';
export { Memo } from './memo';
export { parseArgumentLimits } from './policy/argumentLimits';
export { parseFixedArguments } from './policy/fixedArguments';
export { parameterPaths } from './policy/parameterPath';
export { SERVER_SEPARATOR, parsePolicy } from './policy/policy';
export { Run } from './pool/run';
export { endSession, withSessionKey } from './pool/sessionKey';
export { describeType, findMismatches } from './schema/mismatches';
export { type Reading, allows, casesOf, itemCases, readSchema } from './schema/reading';
export { repairArguments } from './schema/repairArguments';
export { JSON_TYPES, listOf, resolveRef, typeOf } from './schema/schemaKeywords';
export { createMask } from './mask';
export { secretsOf, secretsOfVariables } from './secrets';
export {
	type Answers,
	type DeclinedQuestion,
	type Outcome,
	describeDeclined,
	withRestart,
} from './session/questions';
export type { Progress } from './session/openCalls';
export { forget } from './session/revisionMemory';
export type { RemoteAddress, ServerAddress } from './settings/address';
export { splitArguments } from './settings/argumentList';
export { parseCommandLine } from './settings/commandLine';
export { parseEnvironment, toEnvironment } from './settings/environment';
export { mergeHeaders, parseHeaders, toHeaders } from './settings/headers';
export { fillLeftovers, refuseLeftover } from './settings/leftovers';
export { parseLooseJson, textOf } from './settings/looseJson';
export { ONE_VALUE, type Template } from './settings/oneValue';
export type { PastedLimits } from './settings/pastedLimits';
export { parsePastedConfig } from './settings/pastedConfig';
export { fillArguments } from './settings/placeholders';
export {
	type ClientSettings,
	type Mask,
	type NetworkRules,
	REVISIONS,
	type SavedVersion,
	type ServerSettings,
	type TimeLimits,
	type TokenSource,
} from './settings/settings';
export { parseUrl } from './settings/url';
export { describeDuration, shorten, withoutColours, withoutSplitCharacter } from './text';
export { SIGN_IN_AGAIN, announcedIssuers } from './transport/oauth';
export { forwardedVariables } from './transport/stdio/childEnvironment';
