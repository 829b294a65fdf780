// Tools with the kinds of parameter that the editor's form must show.
const { object, text } = require('./tools');

const tools = [
	{
		name: 'book_room',
		description: 'Books a meeting room',
		inputSchema: object(
			{
				title: { type: 'string', description: 'What the meeting is about' },
				seats: { type: 'integer', description: 'How many people come' },
				floor: { type: 'integer' },
				wing: { type: 'string', enum: ['north', 'south'] },
				catering: { type: 'boolean', default: true },
				projector: { type: 'boolean' },
				guests: { type: 'array', items: { type: 'string' } },
			},
			['title', 'seats'],
		),
		run: ({ title, seats }) => text(`Booked ${seats} seats for ${title}`),
	},
	{
		name: 'compare',
		description: '={{ 6 * 7 }} <b>Compares</b>',
		inputSchema: object({
			title: { type: 'string' },
			'={{ 6 * 7 }}': { type: 'string' },
			sign: { enum: ['=', '={{ 6 * 7 }}', '<'] },
		}),
		run: () => text('Compared'),
	},
	{ name: '={{ 6 * 7 }}', inputSchema: object(), run: () => text('Never listed') },
];

module.exports = { tools };
