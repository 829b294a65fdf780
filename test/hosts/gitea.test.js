// Paging against a real Gitea, in a real n8n.
const {
	EVERY_FIVE_SECONDS,
	NEVER,
	PATIENCE,
	publishTrigger,
} = require('../e2e/McpToolkitTrigger/support');
const { startGitea } = require('../support/backends/gitea');
const { sharedN8n } = require('../support/n8n');
const { waitFor } = require('../support/processes');
const { chain, mcpClient } = require('../support/workflows');

jest.setTimeout(900_000);

let gitea;
const n8n = sharedN8n();
let numbers;

beforeAll(async () => {
	gitea = await startGitea();
	numbers = await gitea.addIssues(65);
});

const listIssues = () => ({
	toolName: 'list_issues',
	toolParameters: JSON.stringify(gitea.repository),
	paging: 'page',
});
const numbersOf = (issues) => issues.map(({ number }) => number);

test('one step gives all issues', async () => {
	const step = mcpClient('Issues', gitea.credential, { operation: 'executeTool', ...listIssues() });

	const { json } = await n8n.run(chain(step));

	expect(numbersOf(json('Issues'))).toEqual(numbers.toReversed());
});

test('a trigger loses none of 40 new issues, though it was renamed and edited meanwhile', async () => {
	const parameters = { ...listIssues(), idField: 'number', pollTimes: NEVER };
	const trigger = await publishTrigger(n8n, gitea.credential, parameters);
	const burst = await gitea.addIssues(40);

	const [before] = (await trigger.saved()).nodes;
	const toolParameters = JSON.stringify({ ...gitea.repository, limit: 20 });
	const edited = { ...before.parameters, toolParameters, pollTimes: EVERY_FIVE_SECONDS };
	const nodes = [{ ...before, name: 'Issues', parameters: edited }];
	const { versionId } = await n8n.rest('PATCH', `workflows/${trigger.id}`, { nodes });
	await n8n.rest('POST', `workflows/${trigger.id}/activate`, { versionId });
	const emitted = async () =>
		(await trigger.executions()).flatMap(
			(run) => run.error?.message ?? numbersOf(run.json('Issues')),
		);
	await waitFor('the burst', async () => (await emitted()).length > 0, PATIENCE);
	const [one] = await gitea.addIssues(1);
	await waitFor('one more', async () => (await emitted()).includes(one), PATIENCE);

	expect(await emitted()).toEqual([...burst.toReversed(), one]);
	await trigger.unpublish();
});
