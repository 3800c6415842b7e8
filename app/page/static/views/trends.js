// Clusters over time, and across the values of a column.

import { lineChart, sparkline } from "../chart.js";
import { select } from "../forms.js";
import { heatTable } from "../heat.js";
import { card, clusterLink, empty, load, table } from "../parts.js";
import { note, route } from "../route.js";
import { fill, h } from "../shared/dom.js";
import { counted, day, finePercent, number, signed } from "../shared/format.js";
import { emergingCard } from "./emerging.js";
import { columnsOf } from "./search.js";

const FIRST_DRAWN = 5;

export async function trendsView(context, signal) {
  const [columns, weekly] = [columnsOf(context.corpus), await context.get("trends", {}, signal)];
  const noTimes = empty(
    "These documents have no times",
    "Choose a time column when you upload a file, and each cluster's rise and fall is drawn here.",
  );
  const hasTimes = weekly.interval !== "all" && weekly.periods.length > 0;
  return h(
    "div.sheet",
    emergingCard(context, hasTimes, signal),
    hasTimes ? overTime(context, weekly, signal) : card({ title: "Over time" }, noTimes),
    columns.length > 0 && byColumn(context, columns, signal),
  );
}

/** A menu whose choice is kept in the address. */
function setting(name, label, options, onChange) {
  function onchange({ target }) {
    note({ [name]: target.value });
    onChange();
  }
  return select({ "aria-label": label, onchange }, options, route()[name]);
}

function overTime(context, weekly, signal) {
  const body = h("div.stack");
  const drawn = new Set(weekly.items.slice(0, FIRST_DRAWN).map(({ cluster }) => cluster));
  const redraw = () => load(body, build);
  const interval = setting(
    "interval",
    "Interval",
    [
      ["week", "By week"],
      ["day", "By day"],
      ["month", "By month"],
    ],
    redraw,
  );
  const measure = setting(
    "measure",
    "Measure",
    [
      ["counts", "Documents"],
      ["shares", "Share of all"],
    ],
    redraw,
  );
  let life = null;

  async function build() {
    const { periods, items, undated } =
      interval.value === "week" ? weekly : await context.get("trends", { interval: interval.value }, signal);
    const [chart, isShare] = [h("div.stack"), measure.value === "shares"];
    const nameOfX = (place) => {
      const { start, end, is_complete: isComplete } = periods[place];
      return `${day(start)}${end === start ? "" : ` to ${day(end)}`}${isComplete ? "" : " (in part)"}`;
    };
    function draw() {
      life?.abort();
      life = new AbortController();
      const series = items
        .filter(({ cluster }) => drawn.has(cluster))
        .map((each) => ({ id: each.cluster, name: each.name ?? "No cluster", values: each[measure.value] }));
      if (!series.length) return fill(chart, empty("Nothing to draw", "Tick some clusters below."));
      fill(
        chart,
        lineChart({
          xs: periods.map(({ start }) => Date.parse(start)),
          series,
          nameOfX,
          isShare,
          isTime: true,
          height: 300,
          label: "The ticked clusters over time",
          format: isShare ? finePercent : number,
          isPartial: (place) => !periods[place].is_complete,
          signal: AbortSignal.any([signal, life.signal]),
        }),
      );
    }
    const [last, before] = [...periods.keys()].filter((place) => periods[place].is_complete).reverse();
    const row = ({ cluster, name, total, counts, ...rest }) => {
      const onchange = ({ target }) => (target.checked ? drawn.add(cluster) : drawn.delete(cluster), draw());
      const tick = h("input", {
        type: "checkbox",
        checked: drawn.has(cluster),
        "aria-label": `Draw ${name ?? "No cluster"}`,
        onchange,
      });
      return [
        h("div.row", tick, clusterLink(context, cluster, name)),
        sparkline(isShare ? rest.shares : counts, cluster),
        number(total),
        last === undefined ? "" : number(counts[last]),
        before === undefined ? "" : signed(counts[last] - counts[before]),
      ];
    };
    draw();
    return [
      chart,
      table(["Cluster", "Trend", "#Documents", `#Last full ${interval.value}`, "#Change"], items.map(row)),
      undated > 0 && h("p.quiet", `Left out for having no time: ${counted(undated, "document")}.`),
    ];
  }
  redraw();
  return card(
    {
      title: "Over time",
      about: "A dashed line leads to a period that the data covers only in part.",
      tools: [interval, measure],
    },
    body,
  );
}

function byColumn(context, columns, signal) {
  const body = h("div.stack");
  const column = setting("by", "Column", columns, () => load(body, build));
  async function build() {
    const { items } = await context.get("trends", { interval: "all", by: column.value, top: 20 }, signal);
    const values = [...new Set(items.map(({ value }) => value))].map((value) =>
      value === null ? "(others)" : value || "(blank)",
    );
    const rows = [...Map.groupBy(items, ({ cluster }) => cluster)].map(([cluster, series]) => ({
      cluster,
      name: series[0].name,
      counts: series.map(({ total }) => total),
    }));
    return heatTable(context, values, rows);
  }
  return card(
    { title: "By column", about: "How each cluster divides among a column's commonest values.", tools: column },
    load(body, build),
  );
}
