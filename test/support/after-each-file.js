const { cleanUp } = require('./cleanup');

afterAll(cleanUp);
