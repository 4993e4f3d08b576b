// Only the best-ranked of the usual candidates for one function, to keep a test short.
import * as usual from "weft/auto/Candidates.js";

export function propose($site, facts) {
  const isWanted = $site instanceof FunctionJp && $site.name == "covariance";
  return { candidates: isWanted ? usual.propose($site, facts).candidates.slice(0, 1) : [] };
}
