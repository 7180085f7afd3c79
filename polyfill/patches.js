// Records how an installation changes the window, so that it can be undone.
import {
  AbortController,
  defineProperty,
  getOwnPropertyDescriptor,
  setDefaultRemovalSignal,
} from "./builtins.js";

/** @type {(() => void)[] | undefined} */
let undoSteps;

/**
 * Defines a property of an object that the browser owns.
 * @param {object} target
 * @param {PropertyKey} key
 * @param {PropertyDescriptor} descriptor
 */
export function patchProperty(target, key, descriptor) {
  const previous = undoSteps && getOwnPropertyDescriptor(target, key);
  undoSteps?.unshift(() =>
    previous ? defineProperty(target, key, previous) : Reflect.deleteProperty(target, key),
  );
  defineProperty(target, key, descriptor);
}

/**
 * Runs `install`, and returns a function that removes the properties and listeners that it added.
 * @param {() => void} install
 */
export function recordPatches(install) {
  const controller = new AbortController();
  const steps = [() => controller.abort()];
  undoSteps = steps;
  setDefaultRemovalSignal(controller.signal);
  install();
  undoSteps = undefined;
  setDefaultRemovalSignal(undefined);
  return () => {
    for (const step of steps) step();
  };
}
