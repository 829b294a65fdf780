// What the sample server knows. All of it is made up.

const FLATS = [
	{ id: 1, city: 'Bangkok', title: 'Studio by the Skytrain', sleeps: 2, pricePerNight: 28 },
	{ id: 2, city: 'Bangkok', title: 'Three bedrooms on the river', sleeps: 6, pricePerNight: 95 },
	{ id: 3, city: 'Bangkok', title: 'Teak house with a garden', sleeps: 8, pricePerNight: 140 },
	{ id: 4, city: 'Lisbon', title: 'Attic in Alfama', sleeps: 3, pricePerNight: 80 },
];

const BOOKINGS = [
	{ bookingId: 'B1', customerId: 'C1', guest: 'Ana', flat: FLATS[3].title, isPaid: true },
	{ bookingId: 'B2', customerId: 'C1', guest: 'Ana', flat: FLATS[0].title, isPaid: false },
	{ bookingId: 'B3', customerId: 'C2', guest: 'Boris', flat: FLATS[2].title, isPaid: true },
];

const MINUTE_MS = 60_000;

/** One arrives each minute. They follow the clock, so each start of the server sees the same. */
function latestEnquiries() {
	const now = Math.floor(Date.now() / MINUTE_MS);
	return [now, now - 1, now - 2].map((minute) => ({
		id: `E${minute}`,
		receivedAt: new Date(minute * MINUTE_MS).toISOString(),
		text: `Is "${FLATS[minute % FLATS.length].title}" free next week?`,
	}));
}

/** Far more rows than a model can read. */
function allPayments() {
	return Array.from({ length: 20_000 }, (_, n) => {
		const { city, title, pricePerNight } = FLATS[n % FLATS.length];
		const nights = 1 + (n % 7);
		const paidOn = new Date(Date.UTC(2025, 0, 1 + (n % 365))).toISOString().slice(0, 10);
		return { id: n + 1, paidOn, city, flat: title, nights, amount: nights * pricePerNight };
	});
}

module.exports = { BOOKINGS, FLATS, allPayments, latestEnquiries };
