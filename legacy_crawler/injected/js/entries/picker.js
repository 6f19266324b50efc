/** The bundle for a sample page of the rules wizard. Every entry point returns JSON. */

/** @import { Config, VisitParameters } from "../types.js" */
import { toJson } from "../core/json.js";
import { LevelRules } from "../links/level_rules.js";
import { previewLinks } from "../picker/link_preview.js";
import { getPickableElement, scanPage } from "../picker/pickable_elements.js";
import { togglePosition } from "../picker/positions.js";
import { buildSelector } from "../picker/selectors.js";
import { Visit } from "../visit.js";

/** @param {Config} config */
export function install(config) {
  return {
    scanPage: () => toJson(scanPage()),

    /** @param {VisitParameters} parameters */
    previewLinks: (parameters) => toJson(previewLinks(new Visit(config, parameters, window))),

    /** @param {VisitParameters} parameters @param {number} elementIndex */
    togglePosition(parameters, elementIndex) {
      const rules = new LevelRules(config.levels[0], new Visit(config, parameters, window));
      return toJson(togglePosition(getPickableElement(elementIndex), rules));
    },

    /** @param {VisitParameters} _parameters @param {number} elementIndex */
    buildSelector: (_parameters, elementIndex) =>
      toJson(buildSelector([getPickableElement(elementIndex)])),
  };
}
