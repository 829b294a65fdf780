// Questions about 20,000 orders on DBHub, whose one tool lists them all, and a model's turns for them.
const { call } = require('./model');
const { dbhubServer } = require('./realServers');

const REGIONS = ['North', 'South', 'East', 'West', 'Overseas'];
const ORDERS = Array.from({ length: 20_000 }, (_, n) => ({
	id: n + 1,
	customer: `Customer ${(n * 31) % 977}`,
	region: REGIONS[(n * n + (n >> 3)) % REGIONS.length],
	item: ['Lamp', 'Desk, oak', 'Chair "Oslo"'][n % 3],
	ordered_on: new Date(Date.UTC(2025, 0, 1 + (n % 365))).toISOString().slice(0, 10),
	cents: 500 + ((n * 7919) % 90_000),
}));

const REVENUE = {};
for (const { region, cents } of ORDERS) REVENUE[region] = (REVENUE[region] ?? 0) + cents;

function ordersServer() {
	const values = ORDERS.map((order) => `('${Object.values(order).join("', '")}')`);
	return dbhubServer({
		seed: `
			CREATE TABLE orders (id INTEGER, customer, region, item, ordered_on, cents INTEGER);
			INSERT INTO orders VALUES ${values.join()};`,
		tools: `
			[[tools]]
			name = "list_orders"
			source = "shop"
			description = "Lists orders"
			statement = "SELECT * FROM orders WHERE id <= ? ORDER BY id"
			parameters = [{ name = "count", type = "integer", description = "How many", default = 20000 }]`,
	});
}

/** A script on the rows of the first reply, which tells the model their name and where they are. */
function scriptOnRows(code) {
	return ({ results: [look] }) => {
		const name = /n8n-result:\w+/.exec(look)[0];
		const path = /rows under \\*"([^"\\]+)/.exec(look)[1];
		return call('Kit_run_script', { code: `const rows = result("${name}").${path};\n${code}` });
	};
}

const SUM_TURNS = [
	call('Kit_list_orders'),
	scriptOnRows(`const sums = {};
for (const { region, cents } of rows) sums[region] = (sums[region] ?? 0) + cents;
return sums;`),
];
/** The first 3,000 orders. */
const CSV_TURNS = [
	call('Kit_list_orders', { count: 3000 }),
	scriptOnRows(`const line = (cells) => cells.map((cell) => '"' + String(cell).replaceAll('"', '""') + '"').join();
const lines = [Object.keys(rows[0]), ...rows.map(Object.values)].map(line);
return saveFile("orders.csv", lines.join("\\n"));`),
];

/** Of all requests whole, with their tools and their JSON. */
const charactersSent = (model) =>
	model.requests.reduce((sum, { body }) => sum + JSON.stringify(body).length, 0);

module.exports = { CSV_TURNS, ORDERS, REVENUE, SUM_TURNS, charactersSent, ordersServer };
