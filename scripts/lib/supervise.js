// Runs a program that is not Node under startInBackground: supervise.js <spawn options> <program> ...
const { spawn } = require('node:child_process');

const [options, program, ...args] = process.argv.slice(2);
const child = spawn(program, args, { stdio: 'inherit', ...JSON.parse(options) });
child.on('exit', (code) => process.exit(code ?? 1));
// On SIGTERM, PostgreSQL would wait for its clients to leave.
process.on('SIGTERM', () => child.kill('SIGINT'));
