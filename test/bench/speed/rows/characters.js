// All characters that a model is sent, with MCP Toolkit and with n8n's MCP Client Tool. The peer's
// model is given every help: it needs the fewest turns, and reads any amount without a mistake.
const assert = require('node:assert');
const { setTimeout: sleep } = require('node:timers/promises');
const { httpCredential } = require('../../../support/credentials');
const { call, startModel } = require('../../../support/model');
const { startServer } = require('../../../support/servers');
const { LANGCHAIN, agent, chain, mcpToolkit, node } = require('../../../support/workflows');
const { range } = require('../jobs');
const { ms, times } = require('../measure');
const { overHttp } = require('../overHttp');

// These install servers as they load, which other rows do not need.
const largeTable = () => require('../../../support/largeTable');
const backend = (name) => require(`../../../support/backends/${name}`);

async function runAgent(bench, tools, turns, version) {
	const model = await startModel(turns);
	const execution = await (await bench.n8n()).run(chain(agent('Agent', { model, tools, version })));
	assert.deepEqual(execution.json('Agent'), [{ output: 'Done' }]);
	return model;
}

/** Each server is `[node's name, credential, its one tool, more parameters for ours]`. */
async function compareCharacters(bench, title, servers, sides) {
	const tools = { peer: [], ours: [] };
	for (const [name, credential, tool, more] of servers) {
		const endpointUrl = await overHttp(credential);
		const only = { include: 'selected', includeTools: [tool] };
		const parameters = { endpointUrl, serverTransport: 'httpStreamable', ...only };
		tools.peer.push(node(name, `${LANGCHAIN}.mcpClientTool`, parameters, { typeVersion: 1.2 }));
		tools.ours.push(mcpToolkit(name, httpCredential(endpointUrl), { ...only, ...more }));
	}
	const counts = [];
	for (const side of ['peer', 'ours']) {
		const model = await runAgent(bench, tools[side], sides[side].turns);
		sides[side].check(
			model
				.results()
				.join()
				.replaceAll(/\\+n?|\s/g, ''),
		);
		counts.push(largeTable().charactersSent(model));
	}
	const [peer, ours] = counts.map((count) => count.toLocaleString('en'));
	return `- ${title}: the model is sent ${ours} characters, and ${peer} with the built-in MCP Client Tool (${times(counts[0] / counts[1])}).`;
}

const holding = (words) => (told) => assert(told.includes(words), told.slice(0, 1000));

function onOrders(bench, title, turns, count, answer) {
	const servers = [['Kit', largeTable().ordersServer().credential, 'list_orders']];
	return compareCharacters(bench, title, servers, {
		peer: { turns: turns.slice(0, 1), check: holding(`"id":${count},`) },
		ours: { turns, check: holding(answer) },
	});
}

async function tickets(bench) {
	const { credential, repository, addIssues } = await backend('gitea').startGitea();
	await addIssues(130);
	const toolNotes = { values: [{ tools: 'list_issues', keepFields: 'number, title' }] };
	const side = {
		turns: [range(5).map((n) => call('Kit_list_issues', { ...repository, page: n + 1 }))],
		check: (told) => assert.equal(new Set(told.match(/"number":\d+/g)).size, 130),
	};
	const servers = [['Kit', credential, 'list_issues', { toolNotes }]];
	return compareCharacters(bench, '130 Gitea tickets', servers, { peer: side, ours: side });
}

async function copy(bench) {
	const records = range(300).map((id) => ({
		id,
		name: `Person ${id}`,
		mail: `p${id}@example.com`,
	}));
	const { henkey } = await backend('postgres').startPostgresServers(`CREATE TABLE people AS
		SELECT * FROM json_to_recordset('${JSON.stringify(records)}') AS t(id int, name text, mail text)`);
	const mongodb = await backend('mongodb').startMongodb();
	const side = (collection, documentsIn) => ({
		turns: [
			call('From_pg_execute_query', { operation: 'select', query: 'SELECT * FROM people' }),
			({ results }) => call('To_insert', { collection, documents: documentsIn(results[0]) }),
		],
		check: () => assert.deepEqual(mongodb.find(collection), records),
	});
	const servers = [
		['From', henkey, 'pg_execute_query'],
		['To', mongodb.credential, 'insert'],
	];
	return compareCharacters(bench, '300 records from PostgreSQL to MongoDB', servers, {
		peer: side('retyped', () => records),
		ours: side('named', (reply) => /n8n-result:\w+/.exec(reply)[0]),
	});
}

/** Other requests to n8n, while an agent runs each of these five times in one turn. */
async function runaways(bench) {
	const codes = [
		'for (;;) {}',
		'/^(a+)+$/.test("a".repeat(50) + "b")',
		'const all = []; for (;;) all.push({ n: all.length })',
		'const f = () => f() + 1; f()',
	];
	const { url } = await bench.n8n();
	const tools = [mcpToolkit('Kit', (await startServer({ transport: 'http' })).credential)];
	let [hasEnded, longest] = [false, 0];
	async function askMeanwhile() {
		while (!hasEnded) {
			const started = performance.now();
			await (await fetch(`${url}/healthz`)).text();
			longest = Math.max(longest, performance.now() - started);
			await sleep(50);
		}
	}
	const turn = () => {
		void askMeanwhile();
		return range(20).map((n) => call('Kit_run_script', { code: codes[n % codes.length] }));
	};
	// AI Agent 2 runs the calls of a turn at once.
	const model = await runAgent(bench, tools, [turn], 2.2).finally(() => (hasEnded = true));
	assert.equal(
		model.results().filter((told) => /was stopped|stack overflow/.test(told)).length,
		20,
	);
	return `- While 20 runaway scripts are stopped, n8n answers other requests within ${ms(longest)}.`;
}

module.exports = {
	// Before n8n has the peer's megabytes to deal with.
	runaways,
	'characters-sum'(bench) {
		const { SUM_TURNS, REVENUE } = largeTable();
		return onOrders(bench, 'A sum over 20,000 rows', SUM_TURNS, 20_000, JSON.stringify(REVENUE));
	},
	'characters-tickets': tickets,
	'characters-copy': copy,
	'characters-csv': (bench) =>
		onOrders(
			bench,
			'A CSV of 3,000 rows, which the peer cannot save',
			largeTable().CSV_TURNS,
			3000,
			'n8n-file:',
		),
};
