const fs = require('node:fs');
const path = require('node:path');
const { parseAccess, withinAdminLimit } = require('../../../../nodes/mcp/policy/access');
const {
	accessAdvice,
	chooseConfinement,
	describeConfinement,
} = require('../../../../nodes/mcp/transport/stdio/confinement');
const { Barred } = require('../../../../nodes/mcp/transport/stdio/hostPaths');
const { isWithinAccess } = require('../../../../nodes/mcp/transport/stdio/serverFiles');
const { processState } = require('../../../../nodes/util');
const { tempFolder } = require('../../../support/cleanup');

function limited(access, setting) {
	jest.replaceProperty(
		process,
		'env',
		setting === undefined ? {} : { N8N_NODES_MCP_MAX_ACCESS: setting },
	);
	return withinAdminLimit(parseAccess({ access }));
}
afterEach(() => jest.restoreAllMocks());

test.each([
	[undefined, undefined, 'protected'],
	['all', undefined, 'all'],
	['all', ' "Protected" ', 'protected'],
	['all', 'folders', 'folders'],
	['folders', 'protected', 'folders'],
	['protected', 'all', 'protected'],
])('Access %s under the limit %j is %s', (access, setting, level) => {
	expect(limited(access, setting).level).toBe(level);
});

test.each(['', 'none', 'protect'])("the admin's limit %j lets nothing start", (setting) => {
	expect(() => limited('folders', setting)).toThrow('No command may start');
});

test('an unknown Access is refused', () => {
	expect(() => parseAccess({ access: 'everything' })).toThrow('Access must be one of');
});

test.each([
	[-1, /^Not confined/],
	[1, /^Not confined/],
	[4, /^Partly confined/],
])("with Landlock's ABI %i, only the default starts, and says so", async (abi, words) => {
	const flags = new Set(['--experimental-ffi']);
	// Node turns this getter into a value once it is read. Each test file has its own `process`.
	Object.defineProperty(process, 'allowedNodeEnvironmentFlags', {
		value: flags,
		configurable: true,
	});
	processState().landlockAbi = Promise.resolve(abi);

	expect(describeConfinement(await chooseConfinement(limited('protected')))).toMatch(words);
	await expect(chooseConfinement(limited('folders'))).rejects.toThrow('cannot be confined');
	await expect(chooseConfinement(limited('all', 'protected'))).rejects.toThrow('ask the admin');
	delete processState().landlockAbi;
});

test.each([
	["EACCES: permission denied, open '/home/node/.n8n/a'", true],
	["PermissionError: [Errno 13] Permission denied: '/home/node/a'", true],
	['open /home/node/a: permission denied', true],
	['Permission denied (os error 13)', true],
	['permission denied for table orders', false],
	['403: Permission denied on this project', false],
])('the failure %j points to Access: %s', (words, points) => {
	expect(accessAdvice({ access: parseAccess({}), abi: 6 }, words).includes('Access')).toBe(points);
});

test('a barred path takes with it the links that lead there, and the place where it will be', () => {
	const root = tempFolder();
	for (const folder of ['links/other', 'real/secret', 'real/other', 'later/other', 'free/inner'])
		fs.mkdirSync(path.join(root, folder), { recursive: true });
	fs.symlinkSync('../real', path.join(root, 'links/to'));

	const barred = new Barred([`${root}/links/to/secret`, `${root}/later/not/yet`]);

	expect(
		barred
			.around(root)
			.map((one) => path.relative(root, one))
			.sort(),
	).toEqual(['free', 'later/other', 'links/other', 'real/other']);
});

test('n8n reads for a server only what its Access allows', () => {
	const [listed, other] = [tempFolder(), tempFolder()];
	jest.replaceProperty(process, 'env', { N8N_USER_FOLDER: listed });
	const files = [`${listed}/a`, `${other}/a`, `${listed}/.n8n/config`, '/proc/7/environ'];
	const allowed = (access) => {
		const server = { access: parseAccess({ access, readFolders: listed }), serverId: '1' };
		return files.map((file) => isWithinAccess(server, file));
	};

	expect(allowed('folders')).toEqual([true, false, false, false]);
	expect(allowed('protected')).toEqual([true, true, false, false]);
	expect(allowed('all')).toEqual([true, true, true, true]);
});
