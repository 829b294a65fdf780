/** An ended execution, the same from engine.js and from n8n.js. */
function describeExecution({ id, status, resultData: { runData = {}, error } }) {
	/** What a node put out, over all its runs. Output 1 is the error output. */
	function items(nodeName, output = 0) {
		const runs = runData[nodeName] ?? [];
		if (!runs.some(({ data }) => data)) {
			throw new Error(`"${nodeName}" gave no output (${status}): ${error?.message ?? 'no error'}`);
		}
		return runs.flatMap(({ data }) => (data?.main ?? data?.ai_tool)?.[output] ?? []);
	}
	const json = (nodeName, output) => items(nodeName, output).map((item) => item.json);
	return { id, status, error, runData, items, json };
}

module.exports = { describeExecution };
