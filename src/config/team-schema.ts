import * as z from 'zod';

export const teamSchema = z.strictObject({});
