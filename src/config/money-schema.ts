import * as z from 'zod';

export const moneySchema = z.strictObject({});
