const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { ProcessTree } = require('../../../../nodes/mcp/transport/stdio/processTree');
const { onCleanup } = require('../../../support/cleanup');
const { isAlive, waitUntilGone } = require('../../../support/processes');

const onLinux = process.platform === 'linux' ? test : test.skip;

/** A group whose leader's parent never collects it, like the first process of a bare container. */
async function startUncollected(script) {
	const parent = spawn('sh', ['-c', 'exec 3<&0; setsid sh -c "$0" <&3 & exec sleep 60', script]);
	onCleanup(() => parent.kill());
	const [pid] = await once(parent.stdout, 'data');
	return { pid: Number(pid), input: parent.stdin };
}

afterEach(() => jest.restoreAllMocks());

onLinux('a server that has become a zombie is not waited for', async () => {
	const { pid, input } = await startUncollected('echo $$; read line');
	const tree = new ProcessTree(pid, input);
	input.end();
	await waitUntilGone(pid);
	const kill = jest.spyOn(process, 'kill');

	await tree.end();

	expect(kill).not.toHaveBeenCalledWith(-pid, 'SIGTERM');
	expect(() => process.kill(pid, 0)).not.toThrow();
});

onLinux('a server that goes on after its input has ended is told to stop', async () => {
	const { pid, input } = await startUncollected('echo $$; exec sleep 60');
	const kill = jest.spyOn(process, 'kill');

	await new ProcessTree(pid, input).end();

	expect(kill).toHaveBeenCalledWith(-pid, 'SIGTERM');
	expect(isAlive(pid)).toBe(false);
});

onLinux('when n8n stops, only a server that outlasts its input is told to stop', async () => {
	const scripts = ['echo $$; read line', 'echo $$; trap "" TERM; exec sleep 60'];
	const servers = await Promise.all(scripts.map(startUncollected));
	const trees = servers.map(({ pid, input }) => new ProcessTree(pid, input));
	onCleanup(() => Promise.all(trees.map((tree) => tree.end())));
	const kill = jest.spyOn(process, 'kill');

	ProcessTree.endAllNow(trees);

	const told = kill.mock.calls.filter(([, signal]) => signal === 'SIGTERM');
	expect(told).toEqual([[-servers[1].pid, 'SIGTERM']]);
	for (const { pid } of servers) await waitUntilGone(pid);
});
