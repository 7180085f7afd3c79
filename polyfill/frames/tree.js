/** Captured, because a page's `var parent` would replace the global. */
export const parentWindow = parent;

/** The windows of this tab in tree order, except those in shadow trees. @returns {Window[]} */
export function getAllWindows(root = /** @type {Window} */ (top)) {
  // A page can replace `length`, so iterate by index. A cross-origin window throws past the last.
  const windows = [root];
  try {
    for (let index = 0; root[index]; index++) windows.push(...getAllWindows(root[index]));
  } catch {}
  return windows;
}
