// Typed or pasted text to settings. Other folders import only this file.
export { type CommandAddress, type RemoteAddress, type ServerAddress, parseUrl } from './address';
export {
	type CommandLine,
	formatCommandLine,
	parseCommandLine,
	splitArguments,
} from './commandLine';
export { mergeHeaders, parseHeaders, toHeaders } from './headers';
export { type NamedValue, toEnvironment } from './namedValues';
export { ONE_VALUE, type Template } from './oneValue';
export { type NamedServer, parsePastedConfig } from './pastedConfig';
export type { PastedLists } from './pastedEntry';
export { fillArguments, fillPlaceholders, refusePlaceholder } from './placeholders';
export * from './secretRows';
export { invalid } from './text';
export { withTextList } from './textLists';
