import ProcessExecutor from "../lara/util/ProcessExecutor.js";
import { NamedArguments } from "./Arguments.js";

/**
 * LARA's `cmd (program, arguments) > file`.
 * @param {any[]} given The program and its arguments, then the file as a named argument.
 * @returns {number} The exit status.
 */
export default function command(...given) {
  const executor = new ProcessExecutor();
  const last = given.at(-1);
  if (last instanceof NamedArguments) {
    given.pop();
    executor.setOutputFile(String(last.values.output)).setPrintToConsole(false);
  }
  executor.execute(given);
  return executor.getReturnValue();
}
