import type { ICredentialsDecrypted, INodeCredentialTestResult } from 'n8n-workflow';

/** The method that each node's credentials name in `testedBy`. */
export const credentialTest = {
	async testConnection(credential: ICredentialsDecrypted): Promise<INodeCredentialTestResult> {
		const { testConnection } = await import('./testConnection');
		return await testConnection(credential);
	},
};
