/** n8n shows an error's lines as one, and a server's words may lack their full stop. */
export function followedBy(message: string, more: string): string {
	return `${message}${/[.!?:…。]\s*$/.test(message.slice(-20)) ? '' : '.'}\n${more}`;
}
