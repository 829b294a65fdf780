// Paging against a real Gitea, in a real n8n.
const { startGitea } = require('../support/backends/gitea');
const { startN8n } = require('../support/n8n');
const { chain, mcpClient } = require('../support/workflows');

jest.setTimeout(900_000);

let gitea;
let n8n;
let numbers;

beforeAll(async () => {
	[gitea, n8n] = await Promise.all([startGitea(), startN8n()]);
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
