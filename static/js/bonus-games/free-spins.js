// Free spins: a reel in a shrine's gate, under the multiplier of the spin.

import { element } from "../dom.js";
import { gettext } from "../i18n.js";
import { Reel } from "./reel.js";
import { symbol } from "./symbols.js";
import { timesText } from "./words.js";

export function freeSpins(stage, part) {
  const { multipliers } = part;
  const times = (number) => timesText((multipliers[number - 1] ?? multipliers.at(-1)).toNumber());
  const reel = new Reel(stage, [part.table], part.spins, multipliers.length > 1 ? times : undefined);
  const gate = element("div", { class: "gate" }, symbol("lantern"), symbol("lantern"));
  const plaque = element("p", { class: "plaque" }, times(1));
  stage.setScene(part.kind, gate, reel.node, plaque, reel.row);
  stage.setMeter("last", gettext("Multiplier"), times(1));
  reel.load(part.table);

  return {
    async spin(step) {
      const text = times(step.number);
      if (text !== plaque.textContent) {
        plaque.textContent = text;
        stage.setMeter("last", gettext("Multiplier"), text);
        await stage.pop(plaque, 2);
      }
      await reel.spin(step);
      await reel.addSpins(step);
    },
  };
}
