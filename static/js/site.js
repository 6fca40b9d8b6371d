// Runs on every page of a signed-in player.

import { auditQuietly } from "./fairness/audit.js";
import { showAlarms, showUnseenVerdicts } from "./fairness/notices.js";
import { witnessSeeds } from "./fairness/witness.js";
import { player } from "./player.js";
import { watchSitting } from "./sitting.js";

watchSitting();
witnessSeeds(player.seeds);
showAlarms();
showUnseenVerdicts();
auditQuietly(player.seeds);
