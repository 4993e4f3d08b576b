// The strategy of the build that is profiled: each nest gets a timer, its values and a counter in each loop.
import host from "weft:host";

import { ifPossible } from "../../concepts/Marks.js";
import { primitives } from "../../tuner/Primitives.js";
import { allNests, valuesOf } from "./Nests.js";

/** @type {import("./Builds.js").BuildRequest} */
const { detailed } = JSON.parse(host.settings.auto ?? "{}");

/** OpenMP wants its loops as they are, and would share their counters. @param {Loop} $nest */
function hasDirectives($nest) {
  /** @type {Statement[]} */
  const statements = $nest.descendantsAndSelf("statement");
  return statements.some(({ pragmas }) => pragmas.some(({ name }) => name === "omp"));
}

// Every question comes before the first change, so that no file is parsed twice.
const marks = allNests().map(($nest, number) => {
  const isDetailed = detailed?.includes(number) ?? true;
  /** @type {Loop[]} */
  const loops = isDetailed && !hasDirectives($nest) ? $nest.descendantsAndSelf("loop") : [];
  const $lambda = $nest.ancestor("lambda");
  const isInReach = (/** @type {Loop} */ $loop) => ($lambda ? $lambda.equals($loop.ancestor("lambda")) : !$loop.ancestor("lambda"));
  const bodies = loops.map(($loop) => (isInReach($loop) ? $loop.body : undefined));
  const inputs = isDetailed ? valuesOf($nest).map(({ input }) => input) : [];
  return { $nest, number, bodies, inputs, $file: /** @type {FileJp} */ ($nest.ancestor("file")) };
});

primitives.requireRuntime();
for (const { $nest, number, bodies, inputs, $file } of marks) {
  const ticket = `weft_nest_${number}`;
  const entry = `weft_nest_enter(${[number, "&weft_skips", inputs.length, ...inputs].join(", ")})`;
  const counters = bodies.map((_, loop) => `WEFT_ITERATIONS(${ticket}_loop_${loop}, ${ticket}, ${loop});`);
  host.model.addSupport($file, "WEFT_CENSUS", "#include <weft/trial.h>");
  ifPossible(() => {
    host.model.guardStretch($nest, $nest, ticket, [`WEFT_NEST(${ticket}, ${entry});`, ...counters].join("\n"), "", "", "");
    bodies.forEach(($body, loop) => ifPossible(() => $body?.insertBegin(`++${ticket}_loop_${loop}.count;`)));
  });
}
