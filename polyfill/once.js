/** A function that runs `action` the first time only. @param {(() => void) | undefined} action */
export const once = (action) => () => {
  const pending = action;
  action = undefined;
  pending?.();
};
