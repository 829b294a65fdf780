module.exports = () => globalThis.stopSharedN8n();
