/** What the API charges for an image of about a megapixel. */
export const usualImageTokens = 1400;
