// An MCP server over stdio that needs no key and no network: the office of a made-up flat rental.
// What it is told lasts only as long as its process.
const {
	McpServer,
	acceptedContent,
	fromJsonSchema,
	inputRequired,
} = require('@modelcontextprotocol/server');
const { serveStdio } = require('@modelcontextprotocol/server/stdio');
const { BOOKINGS, FLATS, allPayments, latestEnquiries } = require('./sample-data');

/** @typedef {import('@modelcontextprotocol/server').CallToolResult} Result */

const annotations = { readOnlyHint: true };

/** @type {Set<number>} */
const bookedIds = new Set();
/** @type {string | undefined} */
let openPage;

const freeFlats = () => FLATS.filter((flat) => !bookedIds.has(flat.id));

/**
 * @param {Record<string, import('@modelcontextprotocol/server').JsonSchemaType>} properties
 * @returns {import('@modelcontextprotocol/server').StandardSchemaWithJSON<any>}
 */
const takes = (properties, required = Object.keys(properties)) =>
	fromJsonSchema({ type: 'object', properties, required });

/** @type {(text: string) => Result} */
const say = (text) => ({ content: [{ type: 'text', text }] });

/** @type {(data: Record<string, unknown>) => Result} */
const reply = (data) => ({ ...say(JSON.stringify(data)), structuredContent: data });

/** @type {(name: string, mimeType: string, text: string) => Result} */
function file(name, mimeType, text) {
	const resource = { uri: `file:///${name}`, mimeType, blob: Buffer.from(text).toString('base64') };
	return { content: [{ type: 'resource', resource }] };
}

/** @param {McpServer} server */
function addFlatTools(server) {
	server.registerTool(
		'list_cities',
		{ description: 'Lists the cities that have flats to rent', annotations },
		() => reply({ cities: [...new Set(FLATS.map((flat) => flat.city))] }),
	);
	server.registerTool(
		'search_flats',
		{
			description: 'Finds flats to rent in a city',
			inputSchema: takes(
				{
					city: { type: 'string', description: 'For example, Bangkok' },
					guests: { type: 'integer', minimum: 1, description: 'How many people must fit' },
				},
				['city'],
			),
			annotations,
		},
		({ city, guests = 1 }) => {
			const inCity = freeFlats().filter((flat) => flat.city.toLowerCase() === city.toLowerCase());
			return reply({ flats: inCity.filter((flat) => flat.sleeps >= guests) });
		},
	);
	server.registerTool(
		'book_flat',
		{
			description: 'Books a flat',
			inputSchema: takes({
				flatId: { type: 'integer', description: 'The id that search_flats gave' },
				guest: { type: 'string', description: 'The name to book under' },
			}),
		},
		({ flatId, guest }) => {
			if (!freeFlats().some((flat) => flat.id === flatId)) {
				throw new Error(`No free flat has the id ${flatId}. Find one with search_flats.`);
			}
			bookedIds.add(flatId);
			return reply({ booked: { flatId, guest } });
		},
	);
}

/** @param {McpServer} server */
function addCustomerTools(server) {
	server.registerTool(
		'list_bookings',
		{
			description: "Lists a customer's bookings",
			inputSchema: takes({ customerId: { type: 'string', description: 'For example, C1' } }),
			annotations,
		},
		({ customerId }) =>
			reply({ bookings: BOOKINGS.filter((one) => one.customerId === customerId) }),
	);
	server.registerTool(
		'cancel_booking',
		{
			description: 'Cancels a booking. If it was paid, the server first asks how to refund it.',
			inputSchema: takes({ bookingId: { type: 'string', description: 'For example, B1' } }),
		},
		({ bookingId }, { mcpReq: { inputResponses } }) => {
			const booking = BOOKINGS.find((one) => one.bookingId === bookingId);
			if (!booking) throw new Error(`No booking has the id ${bookingId}.`);
			if (!booking.isPaid) return say(`Booking ${bookingId} is cancelled.`);
			if (!inputResponses?.refund) return askAboutRefund(bookingId);
			const answer = acceptedContent(inputResponses, 'refund');
			if (!answer) return say(`Booking ${bookingId} is not cancelled.`);
			const reason = answer.reason || 'none given';
			return say(`Booking ${bookingId} is cancelled. Refund: ${answer.refund}. Reason: ${reason}.`);
		},
	);
	server.registerTool(
		'list_enquiries',
		{ description: 'Lists the latest enquiries. A new one arrives each minute.', annotations },
		() => reply({ enquiries: latestEnquiries() }),
	);
	server.registerTool(
		'list_payments',
		{ description: 'Lists all 20,000 payments of the year', annotations },
		() => reply({ payments: allPayments() }),
	);
}

/** @param {string} bookingId */
function askAboutRefund(bookingId) {
	const refund = inputRequired.elicit({
		message: `Booking ${bookingId} has been paid. How should the money go back?`,
		requestedSchema: {
			type: 'object',
			properties: {
				refund: { type: 'string', title: 'Refund', enum: ['Voucher', 'Bank transfer'] },
				reason: { type: 'string', title: 'Reason' },
			},
			required: ['refund'],
		},
	});
	return inputRequired({ inputRequests: { refund } });
}

/** @param {McpServer} server */
function addFileTools(server) {
	server.registerTool(
		'export_flats',
		{ description: 'Gives all flats as a CSV file', annotations },
		() => {
			const rows = [Object.keys(FLATS[0]), ...FLATS.map(Object.values)];
			return file('flats.csv', 'text/csv', rows.join('\n'));
		},
	);
	server.registerTool(
		'make_web_page',
		{
			description: 'Makes a web page with a table from a simple CSV file',
			inputSchema: takes({ csv: { type: 'string', description: 'The file, as base64' } }),
			annotations,
		},
		({ csv }) => {
			const text = Buffer.from(csv, 'base64').toString().trim();
			const lines = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').split(/\r?\n/);
			const rows = lines.map((line) => `<tr><td>${line.replaceAll(',', '<td>')}`);
			const page = ['<!doctype html><meta charset="utf-8"><table>', ...rows, '</table>'];
			return file('table.html', 'text/html', page.join('\n'));
		},
	);
}

/**
 * Named as in Playwright's server, so that the example also works with that.
 * @param {McpServer} server
 */
function addPretendBrowser(server) {
	server.registerTool(
		'browser_navigate',
		{
			description: 'Opens a page in a pretend browser, which fetches nothing',
			inputSchema: takes({ url: { type: 'string', description: 'The address of the page' } }),
		},
		({ url }) => {
			openPage = url;
			return say(`The pretend browser has opened ${url}`);
		},
	);
	server.registerTool(
		'browser_snapshot',
		{ description: 'Says which page the pretend browser shows', annotations },
		() => say(`The pretend browser shows ${openPage ?? 'an empty page'}`),
	);
}

serveStdio(() => {
	const server = new McpServer({ name: 'sample-flats', version: '1.0.0' });
	for (const add of [addFlatTools, addCustomerTools, addFileTools, addPretendBrowser]) add(server);
	return server;
});
