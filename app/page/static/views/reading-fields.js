// The controls for how a file is read.

import { choices, field, select } from "../forms.js";
import { h } from "../shared/dom.js";

const ROLES = [
  ["id_column", "Id", "To recognise rows that are sent again."],
  ["time_column", "Time", "For trends."],
  ["label_column", "Label", "Scores the clusters; never trains them."],
];
const DATE_ORDERS = [
  ["", "Work it out"],
  ["day_first", "Day first (31/12)"],
  ["month_first", "Month first (12/31)"],
];
const QUOTES = [
  ["", "Work it out"],
  ["true", "Enclose cells"],
  ["false", "Are ordinary characters"],
];

/**
 * `reading` is the reader's last report, or null if it has only failed; `chosen` is what the user has changed.
 * An option that the reader's `messages` ask for is brought to the front.
 */
export function readingFields(reading, chosen, onChange, messages) {
  const now = (name) => chosen[name] ?? reading?.[name];
  const typed = (name, attributes) =>
    h("input", { name, value: chosen[name], placeholder: reading?.[name] ?? "Work it out", ...attributes });
  const column = (name) =>
    reading ? select({ name }, [["none", "None"], ...reading.columns], now(name) ?? "none") : typed(name);
  const options = {
    date_order: field("Dates", select({ name: "date_order" }, DATE_ORDERS, now("date_order"))),
    encoding: field("Encoding", typed("encoding")),
    delimiter: field("Delimiter", typed("delimiter", reading?.delimiter === "\t" && { placeholder: "tab" })),
    header_line: field("Header line", typed("header_line", { type: "number", min: 0 })),
    quoted: field("Double quotes", select({ name: "quoted" }, QUOTES, chosen.quoted)),
    member: field("Table in a zip", typed("member")),
    format: field("Format", typed("format")),
  };
  const isAskedFor = (name) => chosen[name] || messages.includes(`\`${name}\``) || messages.includes(`${name}=`);
  const optionsWhere = (wanted) =>
    Object.entries(options)
      .filter(([name]) => !!isAskedFor(name) === wanted)
      .map(([, each]) => each);

  function onchange({ target, currentTarget }) {
    const ticked = () => [...currentTarget.querySelectorAll("input:checked")].map((box) => box.value);
    if (target.type !== "checkbox") return onChange(target.name, target.value);
    // Columns are joined in the order in which they were ticked.
    const kept = [now("text_column") ?? reading.text_columns].flat().filter((name) => ticked().includes(name));
    onChange(target.name, [...new Set([...kept, ...ticked()])]);
  }
  const texts = chosen.text_column?.length ? [chosen.text_column].flat() : reading?.text_columns;
  return h(
    "div.stack",
    { onchange },
    reading
      ? choices("Text to cluster", { name: "text_column" }, reading.columns, texts)
      : field("Text to cluster", typed("text_column")),
    h(
      "div.fields",
      reading?.sheets?.length > 1 && field("Sheet", select({ name: "sheet" }, reading.sheets, now("sheet"))),
      ROLES.map(([name, label, hint]) => field(label, column(name), hint)),
      optionsWhere(true),
    ),
    h("details", h("summary", "More about the file"), h("div.fields", optionsWhere(false))),
  );
}
