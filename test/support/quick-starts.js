// Node reads extra certificates at each start, which takes longer than a test server's own start.
// Only an install needs them, so scripts/lib/run.js hands them back to it.
if (process.env.NODE_EXTRA_CA_CERTS) {
	process.env.INSTALL_CA_CERTS = process.env.NODE_EXTRA_CA_CERTS;
	delete process.env.NODE_EXTRA_CA_CERTS;
}

// A test that names uvx must not fetch it from the internet.
process.env.N8N_NODES_MCP_UV_SOURCE = 'none';
