/** What `--metrics` reports of a strategy's run. */
export const counts = { aspects: 0, selects: 0, applies: 0, actions: 0, visited: 0, matched: 0 };

/** The join points that an action was run on. @type {Set<object>} */
export const advised = new Set();
