// Work on the woven text that waits until the strategy is done with it: at its end, or for a build that it makes itself.

import native from "weft:native";
import { functions } from "./JoinPoints.js";

/** @typedef {(items: any[]) => void} Step */

/** @type {{step: Step, item: unknown}[]} */
const waiting = [];
/** @type {number[]} How many were waiting at each `saveProgram`. */
const saved = [];
/** @type {Set<Step>} */
const planned = new Set();

/** @param {Step} step */
function run(step) {
  const items = waiting.filter((one) => one.step === step).map((one) => one.item);
  if (items.length > 0) step(items);
}

/**
 * Has `step` called once, with all the items given for it that `restoreProgram` hasn't undone.
 * @template T @param {(items: T[]) => void} step @param {T} item
 */
export function beforeBuild(step, item) {
  if (!planned.has(step)) native.atEnd(() => run(step));
  planned.add(step);
  waiting.push({ step, item });
}

/** Does that work now, between a `saveProgram` and its `restoreProgram`. */
export function finishForBuild() {
  for (const step of planned) run(step);
}

export function saveProgram() {
  functions.saveProgram();
  saved.push(waiting.length);
}

export function restoreProgram() {
  functions.restoreProgram();
  waiting.length = saved.pop() ?? 0;
}

/** Runs `work`, and then undoes its changes to the program. @template T @param {() => T} work */
export function tentatively(work) {
  saveProgram();
  try {
    return work();
  } finally {
    restoreProgram();
  }
}
