import * as z from 'zod';

export const gatewaySchema = z.strictObject({});
