// What the library imports as "weft:host".

import native from "weft:native";
import { didYouMean, warn } from "./Errors.js";
import { beforeBuild } from "./Finishing.js";
import { functions } from "./JoinPoints.js";

export default {
  /** The model's functions of no join point. */
  model: functions,
  /** What the command line tells the library. */
  settings: native.settings,
  /** The program. */
  root: native.root,
  /** The strategy's line that is running. */
  here: native.here,
  /** Runs a function when the strategy has ended. What it throws or changes is blamed on this line. */
  atEnd: native.atEnd,
  beforeBuild,
  readFile: native.readFile,
  writeFile: native.writeFile,
  warn,
  didYouMean,
};
