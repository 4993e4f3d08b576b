// The marks that are woven when the strategy has ended, so that they get in no recipe's way, and every copy
// that it made of a function has them.
import host from "weft:host";

import { commentedStretches } from "./Comments.js";
import { defaultStretches, functionsWorthTiming, loopsOf } from "./Defaults.js";
import { closeAtLandings, endings, ifPossible, marked, optional, timing, weaveMarks } from "./Marks.js";
import { counterOf } from "./Values.js";

export const wanted = {
  /** All comments, and not only those of concepts that have something to do at their end. */
  comments: false,
  /** Functions and loops: always, or only if nothing is marked. */
  functions: false,
  something: false,
  values: false,
};
/** Where the strategy gave each concept something to do. @type {Map<string, SourceLocation>} */
export const endingPlaces = new Map();

/** @param {FunctionJp[]} functions */
function defaultCounters(functions) {
  /** @type {import("./Marks.js").Use[]} */
  const counters = [];
  for (const $function of functions)
    for (const $point of [...$function.params.filter(($param) => !$param.type.isReference), ...loopsOf($function)])
      ifPossible(() => counters.push(counterOf($point)));
  return counters;
}

function markTheRest() {
  const readsComments = wanted.comments || endings.size > 0;
  const comments = readsComments ? commentedStretches() : [];
  const commented = comments.filter(({ name }) => wanted.comments || endings.has(name));
  const takesDefaults = wanted.functions || (wanted.something && commented.length === 0 && marked.size === 0);
  const functions = takesDefaults || wanted.values ? functionsWorthTiming() : [];
  const landings = host.root().descendants("call").filter(($call) => /^_*(sig)?setjmp$/.test($call.name));
  const defaults = takesDefaults ? defaultStretches(functions, landings.length > 0) : [];
  const counters = wanted.values ? defaultCounters(functions) : [];

  weaveMarks([...defaults.map(timing).map(optional), ...commented.map(timing), ...counters.map(optional)]);
  if (marked.size > 0) closeAtLandings(landings);
  for (const [name, location] of endingPlaces) {
    if (marked.has(name)) continue;
    const help = host.didYouMean(name, [...comments.map((stretch) => stretch.name), ...marked.keys()]);
    host.warn(`nothing is marked as '${name}', so the code for its end never runs`, { location, help });
  }
}

let isPlanned = false;

export function planEnding() {
  if (!isPlanned) host.atEnd(markTheRest);
  isPlanned = true;
}
