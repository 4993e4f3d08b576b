import host from "weft:host";
import native from "weft:native";

import Autotuner from "./Autotuner.js";
import { actingAs, requireNumber, requireOptions, wrongArgument } from "./tuner/Mistakes.js";
import { frozenReport, primitives } from "./tuner/Primitives.js";

/** Those that <weft/mpi.h> has a counting twin of. */
const SENDING = new RegExp(
  "^MPI_(Sendrecv(_replace)?|Put|Get|Accumulate|I?([bsr]?send|(all)?reduce|(ex)?scan|barrier|bcast|" +
    "((all)?gather|scatter|alltoall)v?))$",
  "i",
);
const INITIALIZING = /^MPI_Init(_thread)?$/;

let hasJoined = false;
/** @type {WeakSet<Autotuner>} */
const joined = new WeakSet();

/**
 * Has a call go to the function of <weft/mpi.h> that wraps its own.
 * @param {Call} $call
 */
function wrap($call) {
  // A profiling tool's own MPI_Send must not count what the program's call has.
  const $caller = $call.ancestor("function");
  if (!$caller || /^P?MPI_/.test($caller.name)) return;
  primitives.scaffoldAbove($caller, "#include <weft/mpi.h>");
  $call.setName(`weft_${$call.name}`);
}

function wrapAllCalls() {
  /** @type {Call[]} */
  const $calls = host.root().descendants("call");
  const $starts = $calls.filter(({ name }) => INITIALIZING.test(name));
  // Under `weft cc` each source is woven alone.
  if ($starts.length === 0 && native.warnsAboutEmptySelects)
    host.warn("no source calls MPI_Init, so the ranks can't tune together", {
      help: "weave the file that does, or call weft_mpi_join() of <weft/mpi.h> once MPI is initialized",
    });
  const $wrapped = [...$starts, ...$calls.filter(({ name }) => name.startsWith("MPI_") && SENDING.test(name))];
  if ($wrapped.length > 0) primitives.requireRuntime();
  $wrapped.forEach(wrap);
}

/**
 * @param {Autotuner} tuner
 * @param {(plan: import("./tuner/Plan.js").default) => string} describe
 */
function extend(tuner, describe) {
  if (!(tuner instanceof Autotuner)) throw wrongArgument("what the ranks tune", "an Autotuner", tuner);
  if (joined.has(tuner)) throw new StrategyError("this tuner is already shared by the ranks", { help: "use either Mpi.share or Mpi.lockStep" });
  joined.add(tuner);
  Mpi.join();
  return tuner.describeWith((plan) => {
    if (plan.errorBound)
      throw new Refusal(`the ranks can't tune '${plan.name}' together: each must hold the error bound on its own data`, {
        help: "leave this tuner to each rank",
      });
    primitives.scaffoldAbove(plan.facts.site, "#include <weft/job.h>");
    return [describe(plan)];
  });
}

/**
 * What would let one rank run something else than the others.
 * @param {import("./tuner/Plan.js").default} plan
 */
function reasonToDiffer({ regions, candidates, update, measured, options }) {
  if (regions) return "a check runs a call twice, and only on the ranks that haven't made it yet";
  if (candidates.some(({ specialize, staged }) => specialize.length > 0 || staged))
    return "generated code is ready sooner on some ranks than on others";
  if (update || measured || ["WEFT_EVERY_CALLS", "WEFT_EVERY_MS", "WEFT_ON_TRIGGER"].some((one) => options.has(one)))
    return "its steps are the calls of its site, and not triggers or other points";
  return undefined;
}

/** Has the ranks of an MPI job tune together. docs/mpi.md is the manual. */
export default class Mpi {
  /** Joins the ranks at MPI_Init, for one report and one profile, and counts the program's messages. */
  static join() {
    host.model.checkLanguage("Mpi");
    if (hasJoined || frozenReport) return;
    hasJoined = true;
    // By then the tuners have made their copies, whose calls count too.
    host.atEnd(() => actingAs("Mpi.join", wrapAllCalls));
  }

  /**
   * The ranks share out the candidates, pool their samples and agree on the result. Returns the tuner.
   * @param {Autotuner} tuner
   */
  static share(tuner) {
    return extend(tuner, () => "weft_share_search(tuner);");
  }

  /**
   * All ranks run the same choice at each call, and the slowest counts. Returns the tuner.
   * @param {Autotuner} tuner
   * @param {{patience?: number}} [options] The seconds for which a rank waits for the others, beyond a step's length.
   */
  static lockStep(tuner, options = {}) {
    requireOptions("Mpi.lockStep", options, ["patience"]);
    const patience = requireNumber("the seconds of patience", options.patience ?? 1, 0.001, 1e6);
    return extend(tuner, (plan) => {
      const reason = reasonToDiffer(plan);
      if (reason)
        throw new Refusal(`can't keep the ranks in step for '${plan.name}': ${reason}`, {
          help: "leave that out, or use Mpi.share if the site sends no messages",
        });
      return `weft_keep_in_step(tuner, ${patience});`;
    });
  }
}
