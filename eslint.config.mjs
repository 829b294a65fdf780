import js from '@eslint/js';
import { configs as communityNodes } from '@n8n/eslint-plugin-community-nodes';
import nodesBase from 'eslint-plugin-n8n-nodes-base';
import globals from 'globals';
import tseslint from 'typescript-eslint';
import noImportCycle from './scripts/lib/noImportCycle.js';

const SOURCE = ['nodes/**/*.ts', 'credentials/**/*.ts'];

const nodesBaseRules = (files, preset, overrides = {}) => ({
	files,
	plugins: { 'n8n-nodes-base': nodesBase },
	rules: { ...nodesBase.configs[preset].rules, ...overrides },
});

/** Each folder of nodes/ imports only those before it. */
const LAYERS = ['util', 'settings', 'mcp', 'n8n', 'data', 'agent'];
const WITHOUT_N8N = ['util', 'settings', 'mcp'];
const NODES = ['McpClient', 'McpToolkit', 'McpToolkitTrigger'];

const forbidImports = (folder, ...patterns) => ({
	files: [`${folder}/**/*.ts`],
	rules: { 'no-restricted-imports': ['error', { patterns }] },
});
const importsOf = (folders, message) => ({ regex: `\\./(${folders.join('|')})(/|$)`, message });

const PAST_A_DOOR = {
	regex: `/(${WITHOUT_N8N.join('|')})/`,
	message: 'Import this folder through its index.ts.',
};
const N8N_PACKAGES = { regex: '^(n8n|@n8n/)', message: 'This folder knows nothing of n8n.' };

const PRIVATE_STATE =
	'/^(additionalData|runExecutionData|connectionInputData|connectionsBy.*Node)$/';

export default tseslint.config(
	{ ignores: ['dist/', 'test-output/'] },
	{
		files: ['**/*.{js,mjs,ts}'],
		extends: [js.configs.recommended, tseslint.configs.recommended],
		languageOptions: { globals: globals.node },
		rules: {
			eqeqeq: 'error',
			'@typescript-eslint/no-unused-vars': [
				'error',
				{ argsIgnorePattern: '^_', ignoreRestSiblings: true },
			],
		},
	},
	{
		files: ['**/*.js'],
		languageOptions: { sourceType: 'commonjs' },
		rules: { '@typescript-eslint/no-require-imports': 'off' },
	},
	{ files: ['test/**/*.js'], languageOptions: { globals: globals.jest } },
	{
		files: [...SOURCE, 'cli/**/*.ts'],
		plugins: { local: { rules: { 'no-import-cycle': noImportCycle } } },
		rules: {
			'local/no-import-cycle': 'error',
			'@typescript-eslint/consistent-type-assertions': ['error', { assertionStyle: 'never' }],
			'@typescript-eslint/no-non-null-assertion': 'error',
		},
	},

	...LAYERS.map((layer, at) =>
		forbidImports(
			`nodes/${layer}`,
			PAST_A_DOOR,
			importsOf([...LAYERS.slice(at + 1), ...NODES], `Imports point down: ${LAYERS.join(' < ')}.`),
			...(WITHOUT_N8N.includes(layer) ? [N8N_PACKAGES] : []),
		),
	),
	...NODES.map((name) =>
		forbidImports(
			`nodes/${name}`,
			PAST_A_DOOR,
			importsOf(
				NODES.filter((other) => other !== name),
				'A node imports no other node. Move it to a folder that both may import.',
			),
		),
	),
	forbidImports('credentials', PAST_A_DOOR),
	forbidImports('cli', PAST_A_DOOR, {
		regex: '^(n8n|@n8n/)|\\.\\./(credentials|nodes/(?!(util|settings)$))',
		message: 'The command runs outside n8n, so it imports only nodes/util and nodes/settings.',
	}),

	{
		files: SOURCE,
		ignores: ['nodes/n8n/{host,hostModules}.ts'],
		rules: {
			'no-restricted-syntax': [
				'error',
				...[
					`Literal[value=${PRIVATE_STATE}]`,
					`MemberExpression[property.name=${PRIVATE_STATE}]`,
					'Identifier[name="createRequire"]',
				].map((selector) => ({ selector, message: "Read n8n's private state with readHost." })),
			],
		},
	},

	// n8n's rules for community nodes. Those for n8n Cloud are left out: it allows no child processes.
	{
		files: ['package.json'],
		languageOptions: {
			parser: tseslint.parser,
			parserOptions: { extraFileExtensions: ['.json'] },
		},
	},
	{ ...communityNodes.recommendedWithoutN8nCloudSupport, files: [...SOURCE, 'package.json'] },
	nodesBaseRules(['package.json'], 'community'),
	nodesBaseRules(['credentials/**/*.ts'], 'credentials', {
		// It wants the short slug that only n8n's own credentials can use in place of a URL.
		'n8n-nodes-base/cred-class-field-documentation-url-miscased': 'off',
	}),
	nodesBaseRules(['nodes/**/*.ts'], 'nodes', {
		// These want the literal 'main', which the newer node-connection-type-literal forbids.
		'n8n-nodes-base/node-class-description-inputs-wrong-regular-node': 'off',
		'n8n-nodes-base/node-class-description-outputs-wrong': 'off',
	}),
	{
		files: ['package.json'],
		rules: {
			// The official MCP SDK speaks the protocol, and a self-hosted n8n installs dependencies.
			'@n8n/community-nodes/no-runtime-dependencies': 'off',
			// An install from a git URL builds through `prepare`.
			'@n8n/community-nodes/no-forbidden-lifecycle-scripts': 'off',
			// These want an email address and a home page, which the project does not have yet.
			'@n8n/community-nodes/valid-author': 'off',
			'@n8n/community-nodes/require-homepage': 'off',
		},
	},
	{
		files: [
			'nodes/{util,settings,mcp,n8n,data,agent}/**/*.ts',
			'nodes/McpToolkitTrigger/*.ts',
			'nodes/McpClient/{batch,operations}/*.ts',
		],
		// These layers also serve credential tests, which have no node to build n8n's errors from.
		// They throw Faults, which nodes/n8n/errors.ts converts.
		rules: { '@n8n/community-nodes/require-node-api-error': 'off' },
	},
	{
		files: ['nodes/mcp/transport/**/*.ts'],
		// Starting and ending a local server is this package's job.
		rules: { 'no-eval': 'error', '@n8n/community-nodes/no-dangerous-functions': 'off' },
	},
	{
		files: ['credentials/**/*.ts'],
		// It sees `testedBy` only in a node's own file, and both nodes take theirs from one shared list.
		rules: { '@n8n/community-nodes/credential-test-required': 'off' },
	},
);
