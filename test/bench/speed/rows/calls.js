// The rows of the table: the same calls by a peer, by this package and by the bare SDK.
const { compare } = require('../compare');
const { agentRun, manyItems, mappedItems, oneCall } = require('../jobs');

const THOUSAND = { count: 1000 };
const AT_ONCE = { count: 200, ms: 20, concurrency: 16 };

module.exports = {
	agent: compare(() => agentRun()),
	cold: compare(() => oneCall('One stdio call, cold', 'execution')),
	shared: compare(() => oneCall('One stdio call, shared', 'shared')),
	expression: compare((origin) =>
		manyItems('1,000 items over HTTP, by an expression', `${origin}/json`, THOUSAND),
	),
	mapped: compare((origin) =>
		mappedItems('1,000 items, one field mapped automatically', `${origin}/json`, THOUSAND),
	),
	'mapped-stream': compare((origin) =>
		mappedItems('The same, with streamed replies', `${origin}/stream`, THOUSAND),
	),
	'at-once': compare((origin) =>
		mappedItems('200 items of 20 ms, mapped automatically, 16 at once', `${origin}/json`, AT_ONCE),
	),
};
