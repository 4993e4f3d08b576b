// Loaded before a strategy runs, if the command names a .cl file. `weft weave` writes the woven file itself.
import host from "weft:host";

import { addSource, isKernelSource } from "./Sources.js";

for (const $file of host.root().files.filter(isKernelSource)) addSource($file, !host.settings.writesSources);
