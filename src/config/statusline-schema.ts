import * as z from 'zod';

export const statuslineSchema = z.strictObject({});
