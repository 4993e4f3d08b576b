import native from "weft:native";
import host from "weft:host";
import { restoreProgram, saveProgram } from "../core/Finishing.js";
import Io from "../lara/Io.js";
import Path from "../lara/util/Path.js";

let snapshots = 0;

/** The program as a whole. */
export default class Clava {
  static getProgram() {
    return host.root();
  }

  /** Never needed, as inserted code can be queried at once. It reports now whether that code compiles. */
  static rebuild() {
    host.root().rebuild();
    return true;
  }

  static isCxx() {
    return host.root().isCxx;
  }

  /** Such as "c11" or "c++17". */
  static getStandard() {
    return host.root().standard;
  }

  static getBaseFolder() {
    return new Path(host.root().baseFolder);
  }

  /** The folder that `-o` names, or else the current one. */
  static getWeavingFolder() {
    return new Path(native.outputFolder || ".").getAbsoluteFile();
  }

  /** @param {FileJp} file Made by ClavaJoinPoints.file. */
  static addFile(file) {
    return host.root().addFile(file);
  }

  /** Writes every file, as it is now, below `folder`. @param {string | Path} folder */
  static writeCode(folder) {
    const { files } = host.root();
    const paths = files.map((file) => String(file.filepath));
    let base = Clava.getBaseFolder();
    while (paths.some((path) => Io.getRelativePath(path, base) === undefined)) base = Io.getPath(base, "..").getAbsoluteFile();
    const targets = paths.map((path) => Io.getPath(folder, Io.getRelativePath(path, base)));
    const overwritten = targets.find((target) => paths.includes(target.getAbsolutePath()));
    if (overwritten) throw new Refusal(`can't write the code over the source '${overwritten}'`, { help: "name another folder" });
    files.forEach((file, index) => Io.writeFile(targets[index], file.code));
    return Io.getPath(folder);
  }

  /** Remembers the program as it is now. */
  static pushAst() {
    saveProgram();
    snapshots++;
  }

  /** Undoes every change since the matching `pushAst`. */
  static popAst() {
    if (snapshots === 0) throw new StrategyError("popAst has no pushAst to go back to");
    restoreProgram();
    snapshots--;
  }

  static getStackSize() {
    return snapshots + 1;
  }

  /** Join points stay valid across `pushAst`, so each is its own counterpart. @param {Joinpoint} point */
  static findJp(point) {
    return point;
  }
}
