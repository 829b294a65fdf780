// The door to the helpers that belong to nobody.
export * from './fault';
export * from './json';
export * from './jsonText';
export * from './limits';
export * from './longNumber';
export * from './processState';
export * from './text';
export * from './waiting';
export * from './namedWait';
