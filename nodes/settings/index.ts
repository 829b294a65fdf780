// Typed or pasted text to settings. Other folders import only this file.
export { type CommandAddress, type RemoteAddress, type ServerAddress, parseUrl } from './address';
export * from './commandLine';
export * from './credentialAddresses';
export { mergeHeaders, parseHeaders } from './headers';
export { ONE_VALUE, type Template } from './oneValue';
export type { PastedLimits } from './pastedEntry';
export { SERVER_SEPARATOR, ownVariableName } from './pastedVariables';
export * from './secretRows';
export { invalid } from './text';
export { withTextList } from './textLists';
