// The words for each finding that this browser can hold against the house.

import { gettext, localAmount } from "../i18n.js";
import { gameOf } from "../verifier/contract.js";
import { ARCHIVE_SENTENCES } from "../verifier/findings.js";

export const shortly = (commitment) => `${commitment.slice(0, 12)}…`;

const FACTS = {
  id: (id) => gettext("id %(id)s", { id }),
  game: (game) => gettext("game %(game)s", { game }),
  rules_version: (version) => gettext("rules version %(version)s", { version }),
  stake: (stake) => gettext("stake %(stake)s", { stake: localAmount(stake) }),
  payout: (payout) => gettext("payout %(payout)s", { payout: localAmount(payout) }),
};

const REQUEST_PARTS = {
  bets: gettext("the bets"),
  call: gettext("the call"),
  commitment: gettext("the commitment"),
  ending: gettext("the ending"),
  flip: gettext("the flip"),
  stake: gettext("the stake"),
};

/** `shown` and `given` are steps of the finding's game, or values of its `fact`. */
function sides(found) {
  const inWords = FACTS[found.fact] ?? gameOf(found).stepText;
  const text = (side) => ((side ?? null) === null ? gettext("nothing") : inWords(side));
  return { shown: text(found.shown), given: text(found.given) };
}

const commitments = ({ promised, given }) => ({
  promised: shortly(promised),
  given: given ? shortly(given) : gettext("none"),
});

export const SENTENCES = {
  ...ARCHIVE_SENTENCES,
  as_written: ({ text }) => text,
  changed_client_seed: (found) =>
    gettext("The house gives the client seed as “%(given)s”, but it was “%(known)s”.", found),
  changed_next_seed: (found) =>
    gettext("The next commitment was %(promised)s, and is now %(given)s", commitments(found)),
  broken_promise: (found) =>
    gettext(
      "The house promised that seed %(promised)s would come next, but %(given)s did.",
      commitments(found),
    ),
  false_reveal: () =>
    gettext("The revealed server seed does not match the commitment that you were shown."),
  vanished_pair: () =>
    gettext("The house committed to this seed, but it never appears among your pairs."),
  other_archive: () => gettext("The archive is of another seed than the one that you were shown."),
  unusable_archive: () => gettext("The archive cannot be checked."),
  changed_request: ({ part, sent, answered }) =>
    gettext("You sent %(part)s %(sent)s, but the reply has %(answered)s.", {
      part: REQUEST_PARTS[part] ?? part,
      sent: localAmount(sent),
      answered: localAmount(answered),
    }),
  unrecorded_round: () => gettext("You played it, but the house has no record of it."),
  changed_round: (found) =>
    gettext("You were shown %(shown)s, but the house now records %(given)s.", sides(found)),
  false_draw: (found) =>
    gettext("You were shown %(shown)s, but the seeds give %(given)s.", sides(found)),
};
