// An MCP server over stdio that needs no key and no network. Its flats are made up.
const { McpServer, fromJsonSchema } = require('@modelcontextprotocol/server');
const { serveStdio } = require('@modelcontextprotocol/server/stdio');

const FLATS = [
	{ id: 1, city: 'Bangkok', title: 'Studio by the Skytrain', sleeps: 2, pricePerNight: 28 },
	{ id: 2, city: 'Bangkok', title: 'Three bedrooms on the river', sleeps: 6, pricePerNight: 95 },
	{ id: 3, city: 'Bangkok', title: 'Teak house with a garden', sleeps: 8, pricePerNight: 140 },
	{ id: 4, city: 'Lisbon', title: 'Attic in Alfama', sleeps: 3, pricePerNight: 80 },
];

/** @type {import('@modelcontextprotocol/server').StandardSchemaWithJSON<{ city: string, guests?: number }>} */
const searchInput = fromJsonSchema({
	type: 'object',
	properties: {
		city: { type: 'string', description: 'For example, Bangkok' },
		guests: { type: 'integer', minimum: 1, description: 'How many people must fit' },
	},
	required: ['city'],
});

/** @type {import('@modelcontextprotocol/server').StandardSchemaWithJSON<{ flatId: number, guest: string }>} */
const bookingInput = fromJsonSchema({
	type: 'object',
	properties: {
		flatId: { type: 'integer', description: 'The id that search_flats gave' },
		guest: { type: 'string', description: 'The name to book under' },
	},
	required: ['flatId', 'guest'],
});

/** @type {Set<number>} */
const bookedIds = new Set();
const freeFlats = () => FLATS.filter((flat) => !bookedIds.has(flat.id));

/**
 * @param {Record<string, unknown>} data
 * @returns {import('@modelcontextprotocol/server').CallToolResult}
 */
function reply(data) {
	return { content: [{ type: 'text', text: JSON.stringify(data) }], structuredContent: data };
}

serveStdio(() => {
	const server = new McpServer({ name: 'sample-flats', version: '1.0.0' });
	const annotations = { readOnlyHint: true };

	server.registerTool(
		'list_cities',
		{ description: 'Lists the cities that have flats to rent', annotations },
		() => reply({ cities: [...new Set(FLATS.map((flat) => flat.city))] }),
	);
	server.registerTool(
		'search_flats',
		{ description: 'Finds flats to rent in a city', inputSchema: searchInput, annotations },
		({ city, guests = 1 }) => {
			const inCity = freeFlats().filter((flat) => flat.city.toLowerCase() === city.toLowerCase());
			return reply({ flats: inCity.filter((flat) => flat.sleeps >= guests) });
		},
	);
	server.registerTool(
		'book_flat',
		{ description: 'Books a flat', inputSchema: bookingInput },
		({ flatId, guest }) => {
			if (!freeFlats().some((flat) => flat.id === flatId)) {
				throw new Error(`No free flat has the id ${flatId}. Find one with search_flats.`);
			}
			bookedIds.add(flatId);
			return reply({ booked: { flatId, guest } });
		},
	);
	return server;
});
