export const SCALARS = ['number', 'integer', 'boolean'] as const;
export type Scalar = (typeof SCALARS)[number];

/** A value's schema, reduced to what OpenAI, Anthropic and Gemini all accept. */
export interface Shape {
	/** `any` and `null` occur only on the way: a provider is given neither. */
	type: 'string' | 'number' | 'integer' | 'boolean' | 'array' | 'object' | 'null' | 'any';
	/** Whether other types are accepted too, as a note says. */
	isMixed?: boolean;
	/** For a string, the kinds of number and truth value that are accepted in its place. */
	scalars?: readonly Scalar[];
	description?: string;
	/** Sentences for whatever the other fields cannot say. */
	notes: string[];
	values?: readonly unknown[];
	/** Inclusive bounds of a number, of a string's length or of an array's length. */
	min?: number;
	max?: number;
	items?: Shape;
	properties?: Map<string, Shape>;
	required?: Set<string>;
	closed?: boolean;
}
