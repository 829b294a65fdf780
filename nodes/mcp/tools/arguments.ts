export { readArguments } from './readArguments';
export { repairArguments } from './repairArguments';
