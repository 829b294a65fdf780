// Recall and speed of tool search, beside plain BM25. Run: node test/bench/search.js
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
require('./typescript');
const { searchTools } = require('../../nodes/mcp/catalogue/searchTools');
const { processState } = require('../../nodes/util');

/** @typedef {{ name: string, description?: string, inputSchema: object }} Tool */
/** @typedef {{ searches: string[], rightTools: string[] }} Task */
/** @typedef {(tools: Tool[]) => (query: string) => Tool[]} Engine */

const FOLDER =
	process.env.LIVEMCPBENCH_DIR ?? path.resolve(__dirname, '../../../shared/livemcpbench');
const ROUNDS = 10;

/** @param {string} name */
function load(name) {
	const file = path.join(FOLDER, name);
	if (fs.existsSync(file)) return JSON.parse(fs.readFileSync(file, 'utf8'));
	console.error(
		`${file} is missing. Set LIVEMCPBENCH_DIR to the folder that holds tools.json and searches.json (see docs/performance.md).`,
	);
	process.exit(1);
}

/** @type {Engine} */
function product(tools) {
	// The index of tools that were searched before is kept, by their text and by their objects.
	delete processState().toolIndexes;
	const fresh = tools.map((tool) => ({ ...tool }));
	searchTools(fresh, 'build the index');
	return (query) => searchTools(fresh, query);
}

/** BM25 over name and description, with identifiers split into words. @type {Engine} */
function plainBm25(tools) {
	/** @param {string} text */
	const words = (text) =>
		text
			.replace(/([a-z\d])([A-Z])/g, '$1 $2')
			.toLowerCase()
			.match(/[\p{L}\p{N}]+/gu) ?? [];
	const documents = tools.map((tool) => words(`${tool.name} ${tool.description ?? ''}`));
	const usualLength = mean(documents.map((document) => document.length));
	/** @type {Map<string, Map<number, number>>} */
	const postings = new Map();
	documents.forEach((document, at) => {
		for (const word of document) {
			const counts = postings.get(word) ?? new Map();
			postings.set(word, counts.set(at, (counts.get(at) ?? 0) + 1));
		}
	});
	return (query) => {
		const scores = new Float64Array(tools.length);
		for (const word of words(query)) {
			const counts = postings.get(word) ?? new Map();
			const rarity = Math.log(1 + (tools.length - counts.size + 0.5) / (counts.size + 0.5));
			for (const [at, count] of counts) {
				scores[at] +=
					(rarity * count) / (count + 1.2 * (0.25 + (0.75 * documents[at].length) / usualLength));
			}
		}
		return [...scores.keys()]
			.filter((at) => scores[at] > 0)
			.sort((a, b) => scores[b] - scores[a])
			.map((at) => tools[at]);
	};
}

/** @param {number[]} numbers */
function mean(numbers) {
	return numbers.reduce((sum, number) => sum + number, 0) / numbers.length;
}

/** @param {number[]} numbers */
function withError(numbers) {
	const average = mean(numbers);
	const error = Math.sqrt(
		mean(numbers.map((number) => (number - average) ** 2)) / (numbers.length - 1),
	);
	return `${(100 * average).toFixed(1)} ± ${(100 * error).toFixed(1)}`;
}

/** @param {ReturnType<Engine>} search @param {Task[]} tasks */
function recallByTask(search, tasks) {
	return tasks.map(({ searches, rightTools }) => {
		const found = searches.flatMap((query) => search(query).slice(0, 5)).map(({ name }) => name);
		return mean(rightTools.map((name) => Number(found.includes(name))));
	});
}

/** @param {Engine} engine @param {Tool[]} tools @param {string[]} queries */
function time(engine, tools, queries) {
	const began = performance.now();
	const search = engine(tools);
	const index = performance.now() - began;
	const times = Array.from({ length: ROUNDS }, () => queries)
		.flat()
		.map((query) => {
			const start = performance.now();
			search(query);
			return performance.now() - start;
		})
		.sort((a, b) => a - b);
	return { index, median: times[times.length >> 1], p95: times[Math.floor(times.length * 0.95)] };
}

/** @type {Tool[]} */
const tools = load('tools.json').map(({ name, description, inputSchema }) => ({
	name,
	description,
	inputSchema,
}));
/** @type {Task[]} */
const tasks = load('searches.json');
const queries = tasks.flatMap((task) => task.searches);
const tenfold = Array.from({ length: 10 }, (_, copy) =>
	tools.map((tool) => ({ ...tool, name: `server${copy}__${tool.name}` })),
).flat();

console.log(`Node ${process.version}, ${os.availableParallelism()} cores of ${os.cpus()[0].model}`);
console.log(
	`Recall@5 in % over ${tasks.length} tasks (${queries.length} searches), ± standard error`,
);
const ours = recallByTask(product(tools), tasks);
const plain = recallByTask(plainBm25(tools), tasks);
console.table({
	'this package': withError(ours),
	'plain BM25': withError(plain),
	difference: withError(ours.map((recall, at) => recall - plain[at])),
});

for (const catalogue of [tools, tenfold]) {
	const [mine, peer] = [product, plainBm25].map((engine) => time(engine, catalogue, queries));
	const rows = Object.keys(mine).map((figure) => [
		figure,
		{
			'this package': +mine[figure].toFixed(2),
			'plain BM25': +peer[figure].toFixed(2),
			ratio: +(mine[figure] / peer[figure]).toFixed(1),
		},
	]);
	console.log(`${catalogue.length} tools: milliseconds to build the index, and for one search`);
	console.table(Object.fromEntries(rows));
}
