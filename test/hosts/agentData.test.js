// An agent moves and sifts the data of real back ends, and little of it passes through its model.
const { resultNameIn } = require('../e2e/McpToolkit/support');
const { startGitea } = require('../support/backends/gitea');
const { startMongodb } = require('../support/backends/mongodb');
const { startPostgresServers } = require('../support/backends/postgres');
const { call, startModel } = require('../support/model');
const { sharedN8n } = require('../support/n8n');
const { AGENT_VERSIONS, agent, chain, mcpToolkit } = require('../support/workflows');

const INSTALL_TIMEOUT = 1_800_000;
const RECORDS = Array.from({ length: 300 }, (_, at) => ({
	id: at + 1,
	name: `Zoë "${at + 1}" O'Neil`,
	zip: `00${at + 1}`,
	paid: at % 2 === 1,
	note: at % 3 === 0 ? null : 'two\nlines',
}));
const literal = (value) => `'${JSON.stringify(value).replaceAll("'", "''")}'`;
const SEED = `CREATE TABLE people AS SELECT * FROM json_to_recordset(${literal(RECORDS)})
	AS t(id int, name text, zip text, paid boolean, note text)`;

const n8n = sharedN8n();
let gitea, mongodb, postgres;
beforeAll(async () => {
	[gitea, mongodb, postgres] = await Promise.all([
		startGitea(),
		startMongodb(),
		startPostgresServers(SEED),
	]);
	await gitea.addIssues(130);
}, INSTALL_TIMEOUT);

const kit = (name, credential, parameters) =>
	mcpToolkit(name, credential, parameters, { typeVersion: 2 });
const only = (...includeTools) => ({ include: 'selected', includeTools });

/** Gives the model, and all that it was sent over all turns. */
async function runAgent(version, tools, script) {
	const model = await startModel(script);
	const execution = await n8n.run(chain(agent('Agent', { version, model, tools })));
	expect(execution.json('Agent')).toEqual([{ output: 'Done' }]);
	return { model, sent: model.requests.map(({ body }) => JSON.stringify(body)).join('') };
}

describe.each(AGENT_VERSIONS)('AI Agent %s', (version) => {
	test('sees all 130 tickets for under 25,000 characters', async () => {
		const toolNotes = { values: [{ tools: 'list_issues', keepFields: 'number, title' }] };
		const tools = [kit('Gitea', gitea.credential, { ...only('list_issues'), toolNotes })];
		const pages = [1, 2, 3, 4, 5].map((page) =>
			call('Gitea_list_issues', { ...gitea.repository, page }),
		);

		const { model, sent } = await runAgent(version, tools, [pages]);

		const numbers = model
			.results()
			.join()
			.match(/(?<=number\\*":)\d+/g);
		expect(new Set(numbers).size).toBe(130);
		expect(sent.length).toBeLessThan(25_000);
	}, 120_000);

	test.each([
		['henkey', 'pg_execute_query', (query) => ({ operation: 'select', query })],
		['postgresMcp', 'execute_sql', (sql) => ({ sql })],
	])(
		'copies 300 records from PostgreSQL (%s) to MongoDB, and types none',
		async (server, name, argsFor) => {
			const collection = `${server}${version * 10}`;
			const tools = [
				kit('Postgres', postgres[server], only(name)),
				kit('Mongo', mongodb.credential, only('insert')),
			];

			await runAgent(version, tools, [
				call(`Postgres_${name}`, argsFor('SELECT * FROM people ORDER BY id')),
				({ results }) => call('Mongo_insert', { collection, documents: resultNameIn(results[0]) }),
			]);

			expect(mongodb.find(collection)).toEqual(RECORDS);
		},
		120_000,
	);
});
