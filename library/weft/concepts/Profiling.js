// `weft profile` loads this after the user's strategy.
import host from "weft:host";

import { planEnding, wanted } from "./Ending.js";

wanted.comments = wanted.something = true;
wanted.functions ||= host.settings.functions !== undefined;
wanted.values ||= host.settings.values !== undefined;
planEnding();
