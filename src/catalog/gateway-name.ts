/** The name of the entry that `install` writes. */
export const gatewayName = 'mcptare';
