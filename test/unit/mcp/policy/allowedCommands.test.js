const { assertCommandAllowed } = require('../../../../nodes/mcp/policy/allowedCommands');

function check(setting, [command, ...args], { variables, ...address } = {}) {
	const hostEnv = {
		N8N_NODES_MCP_ALLOWED_COMMANDS: setting,
		N8N_NODES_MCP_ALLOWED_VARIABLES: variables,
	};
	const mask = (text) => text.replaceAll('s3cret', '***');
	return () => assertCommandAllowed({ command, args, env: {}, ...address }, mask, hostEnv);
}

const FIRST = ['npx', '-y', 'one'];
const SECOND = ['npx', '-y', 'two', '/Team Docs'];

test('without the switch, anything may start', () => {
	expect(check(undefined, FIRST, { cwd: '/tmp', env: { PATH: '/tmp' } })).not.toThrow();
});

test.each(['', ' ', 'none', 'NONE', '[]'])('%j allows no command', (setting) => {
	expect(check(setting, FIRST)).toThrow('does not allow the command line: npx -y one');
	expect(check(setting, ['none'])).toThrow('does not allow');
});

describe.each([
	'npx -y one\nnpx -y two "/Team Docs"',
	"# ours\r\n  npx  -y one\r\n\r\nnpx -y two '/Team Docs'\r\n",
	'npx -y one, npx -y two "/Team Docs"',
	'npx -y one,npx -y two "/Team Docs"',
	'npx -y one; npx -y two "/Team Docs";',
	JSON.stringify(['npx -y one', 'npx -y two "/Team Docs"']),
	JSON.stringify([FIRST, SECOND]),
	'npx -y one,\nnpx -y two "/Team Docs";\n',
	// An env file and a Compose list keep the quotes around a value.
	`"npx -y one, npx -y two '/Team Docs'"`,
	`'${JSON.stringify([FIRST, SECOND])}'`,
	`"npx -y one", 'npx -y two "/Team Docs"'`,
])('%j', (setting) => {
	test('allows both lines', () => {
		expect(check(setting, FIRST)).not.toThrow();
		expect(check(setting, SECOND)).not.toThrow();
	});

	test('allows no part, extension or look-alike of them', () => {
		for (const words of [
			['npx'],
			['npx', '-y'],
			[...FIRST, '--more'],
			['npx', '-y', 'one@latest'],
			['npx', '-y one'],
			['/tmp/npx', '-y', 'one'],
			['npx', '-y', 'two', '/Team', 'Docs'],
		]) {
			expect(check(setting, words)).toThrow('does not allow the command line');
		}
	});
});

test('a comma inside an argument does not make two lines', () => {
	const setting = 'server --tools read,list --read-only';

	expect(check(setting, setting.split(' '))).not.toThrow();
	expect(check(setting, ['server', '--tools', 'read'])).toThrow('does not allow');
	expect(check(setting, ['list', '--read-only'])).toThrow('does not allow');
});

test.each([',', ';', '|', ' | ', ' && ', ' ', '\\n'])(
	'where %j stands between two programs, the refusal says how to separate them',
	(separator) => {
		const setting = `npx -y one${separator}uvx two`;

		expect(check(setting, FIRST)).toThrow(/part of a longer entry.*a comma and a space/);
		expect(check(setting, ['uvx', 'two'])).toThrow('part of a longer entry');
		expect(check(setting, ['uvx', 'tw'])).toThrow('add exactly that line');
	},
);

test.each(['npx', 'npx,uvx', 'npx *', '*'])(
	'under %j, the refusal asks for whole lines',
	(setting) => {
		expect(check(setting, FIRST)).toThrow("A program's name alone or a * does not cover");
	},
);

test.each(['npx -y one\nnpx "open', JSON.stringify(FIRST)])(
	'%j cannot be read, and allows nothing',
	(setting) => {
		expect(check(setting, FIRST)).toThrow(/entry 2 of N8N_NODES_MCP_ALLOWED_COMMANDS/);
		expect(check(setting, ['npx'])).toThrow('No command may start');
	},
);

test('the line that a refusal shows is the one to add', () => {
	for (const words of [SECOND, ['server', 'a, b', 'it\'s "so"', '']]) {
		let shown;
		try {
			check('none', words)();
		} catch (error) {
			shown = /command line: (.*)/.exec(error.message)[1];
		}
		expect(check(`other line\n${shown}`, words)).not.toThrow();
	}
});

test('a refusal shows no secret', () => {
	expect(check('none', ['server', '--key', 's3cret'])).toThrow('server --key ***');
});

test('a working folder is refused', () => {
	expect(check('npx -y one', FIRST, { cwd: '/tmp' })).toThrow('A working folder is not allowed');
});

test.each(['PATH', 'NODE_OPTIONS', 'LD_PRELOAD', 'npm_config_registry', 'UNHEARD_OF', 'api_key'])(
	'the variable %s is refused, as the admin has not named it',
	(name) => {
		const env = { API_KEY: 'a', REGION: 'b' };
		const variables = 'API_KEY, REGION';

		expect(check('npx -y one', FIRST, { env, variables })).not.toThrow();
		expect(check('npx -y one', FIRST, { env: { ...env, [name]: 'x' }, variables })).toThrow(
			`The credential sets ${name}, which`,
		);
		expect(check('npx -y one', FIRST, { env: { [name]: 'x' } })).toThrow(`sets ${name}`);
	},
);
