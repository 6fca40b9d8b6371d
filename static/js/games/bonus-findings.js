// What can be wrong with a bonus round or its definition.

import { gettext } from "../i18n.js";
import { Unusable } from "../verifier/unusable.js";

export const BONUS_SENTENCES = {
  definition_length: () => gettext("The definition is larger than 1 MB."),
  definition_not_json: (found) => gettext("The definition is not valid JSON: %(reason)s", found),
  definition_repeats: () => gettext("The definition gives a field twice."),
  definition_field: (found) => gettext("The definition has no usable %(field)s.", found),
  definition_denominator: () =>
    gettext("The definition's fractions have too large a common denominator."),
  definition_draws: (found) =>
    gettext("A round could need %(draws)s draws; the limit is %(most)s.", found),

  not_picks: (found) => gettext("The picks must be a list of at most %(most)s whole numbers.", found),
  too_few_picks: (found) => gettext("The picks end after %(count)s, but the round goes on.", found),
  too_many_picks: (found) =>
    gettext("The round has %(count)s picks, but was over after %(due)s.", found),
  impossible_pick: (found) => gettext("The pick at cursor %(cursor)s is impossible.", found),
  wrong_pick: (found) =>
    gettext("The pick at cursor %(cursor)s is %(recorded)s, but the seeds give %(drawn)s.", found),
};

export const unplayable = (code, values = {}) =>
  new Unusable(BONUS_SENTENCES[code](values), { cause: { code, ...values } });
