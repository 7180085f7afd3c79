/** Unique across frames. Absent, and never needed, in an insecure context. */
export const createUniqueId = crypto.randomUUID?.bind(crypto);
