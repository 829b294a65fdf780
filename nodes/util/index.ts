// The door to the helpers that belong to nobody.
export {
	type DeclinedQuestion,
	type Effect,
	Fault,
	type FaultCode,
	type FaultFacts,
	cancelled,
	messageOf,
} from './fault';
export {
	type JsonObject,
	canonicalJson,
	isObject,
	lengthAsJson,
	nestsDeeperThan,
	objectsIn,
	parseJson,
	textOrNothing,
	valueAt,
} from './json';
export { endOfString, screenJson } from './jsonScan';
export { parseJsonKeepingDigits, unfence } from './jsonText';
export { DEFAULT_TIME, LIMITS, messageTooLarge, numberWithin } from './limits';
export { LongNumber, toWireText } from './longNumber';
export { Memo } from './memo';
export { processState } from './processState';
export { describeDuration, followedBy, shorten, withoutColours } from './text';
export {
	DEFAULT_RESULT_TOKENS,
	capText,
	fits,
	fittingLength,
	pieceFrom,
	sliceWhole,
} from './tokens';
export { backOffMs, pause, unlessAborted, waitAtMost } from './waiting';
