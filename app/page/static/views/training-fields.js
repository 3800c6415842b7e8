// The controls for how a model is trained.

import { field, listed, select } from "../forms.js";
import { fill, h } from "../shared/dom.js";

/**
 * From the answer of /algorithms and, for retraining, the `earlier` options.
 * `read()` gives the options as the API takes them.
 */
export function trainingFields({ items: algorithms, encoders }, earlier = {}) {
  const unlessAuto = (value) => (value === "auto" ? null : value);
  const k = h("input", { type: "number", min: 1, max: 1000, placeholder: "Automatic", value: unlessAuto(earlier.k) });
  const algorithm = select(
    { onchange: fitToAlgorithm },
    algorithms.map(({ name }) => name),
    earlier.algorithm,
  );
  const seed = h("input", { type: "number", min: 0, value: earlier.seed ?? 0 });
  const language = h("input", { placeholder: "Automatic", value: unlessAuto(earlier.language) });
  const stopWords = h("input", { value: earlier.stop_words?.join(", ") });
  const encoder = select({}, [
    ["auto", "Automatic"],
    ["none", "None: words alone"],
    ...encoders,
    ["provided", "The documents' own vectors"],
  ]);
  const params = h("input", { placeholder: "{}", spellcheck: "false" });
  const categories = h("textarea", { rows: 2, placeholder: "Refunds: refund, money back" });
  const [summary, paramNames] = [h("span"), h("span")];

  function fitToAlgorithm() {
    const chosen = algorithms.find(({ name }) => name === algorithm.value);
    const same = chosen.name === earlier.algorithm ? earlier : {};
    fill(summary, chosen.summary.replaceAll("`", ""));
    fill(paramNames, `It takes ${Object.keys(chosen.params.properties).join(", ") || "none"}.`);
    params.value = same.params ? JSON.stringify(same.params) : "";
    encoder.value = same.encoder ?? "auto";
    encoder.disabled = !chosen.capabilities.includes("encoder");
    categories.disabled = !chosen.capabilities.includes("categories");
  }
  fitToAlgorithm();

  const keptCategories = earlier.categories?.length ? " Leave it empty to keep the present ones." : "";
  return {
    element: h(
      "div.stack",
      h(
        "div.fields",
        field("Number of clusters", k, "Leave it empty, and Shoal chooses."),
        field("Algorithm", algorithm, summary),
      ),
      h(
        "details",
        h("summary", "More options"),
        h(
          "div.stack",
          field(
            "Clusters that you want",
            categories,
            `One on each line: a name, then any words that mark it.${keptCategories}`,
          ),
          h(
            "div.fields",
            field("Words to ignore", stopWords, "With commas between them."),
            field("Language", language, "Such as de, or de,en."),
            field("Encoder", encoder),
            field("Seed", seed),
          ),
          field("Parameters, as JSON", params, paramNames),
        ),
      ),
    ),
    read() {
      const wanted = categories.disabled
        ? []
        : categories.value
            .split("\n")
            .filter((line) => line.trim())
            .map(category);
      return {
        k: k.value ? Number(k.value) : "auto",
        algorithm: algorithm.value,
        seed: Number(seed.value),
        language: language.value.trim() || "auto",
        stop_words: listed(stopWords.value),
        encoder: encoder.value || "auto",
        params: parsed(params.value.trim() || "{}"),
        ...(wanted.length && { categories: wanted }),
      };
    },
  };
}

function category(line) {
  const [name, ...rest] = line.split(":");
  return { name: name.trim(), words: listed(rest.join(":")) };
}

function parsed(json) {
  try {
    return JSON.parse(json);
  } catch {
    throw new Error('The parameters must be JSON, such as {"dimensions": 100}.');
  }
}
