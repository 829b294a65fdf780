// Loaded at first use, as most workflows need none. `import()` would make every reader wait.
/* eslint-disable @typescript-eslint/no-require-imports */
export const csvLibrary = (): typeof import('csv-parse/sync') => require('csv-parse/sync');
export const toonLibrary = (): typeof import('@toon-format/toon') => require('@toon-format/toon');
export const yamlLibrary = (): typeof import('js-yaml') => require('js-yaml');
