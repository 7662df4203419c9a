/** A named set of servers, optionally narrowed by globs over `server__tool`. */
export type Profile = { description?: string; servers: string[]; allow?: string[]; deny?: string[] };
