// The door to the readers of typed or pasted settings.
export type { CommandAddress, RemoteAddress, ServerAddress } from './address';
export { splitArguments } from './argumentList';
export { type CommandLine, formatCommandLine, parseCommandLine } from './commandLine';
export { parseEnvironment, toEnvironment } from './environment';
export { mergeHeaders, parseHeaders, toHeaders } from './headers';
export { fillLeftovers, refuseLeftover } from './leftovers';
export { ONE_VALUE, type Template } from './oneValue';
export { parsePastedConfig } from './pastedConfig';
export type { PastedLimits, PastedLists } from './pastedLimits';
export { fillArguments } from './placeholders';
export { parseUrl } from './url';
