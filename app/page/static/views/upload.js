// Choosing a file, seeing how it would be read, and sending it.

import { pairsOf, post } from "../api.js";
import { submitted } from "../forms.js";
import { card, loading, table } from "../parts.js";
import { fill, h, icon } from "../shared/dom.js";
import { cell, counted, day, number } from "../shared/format.js";
import { readingFields } from "./reading-fields.js";

const PREVIEWED_COLUMNS = 12;

/** `send(formData)` stores the file; `path` is asked beforehand what it would store. */
export function uploader({ path, previewFields, extra, confirm, send, onFile, signal }) {
  const element = h("div");

  function choose(file) {
    onFile?.(file);
    fill(element, file ? review(file) : dropZone(choose));
  }

  function review(file) {
    const [chosen, summary, controls, notices, preview] = [{}, h("span"), h("div"), h("div.stack"), h("div.preview")];
    const fault = h("p.notice.error", { role: "alert", hidden: true });
    const start = h("button.primary", confirm);
    let [reading, asking] = [null, null];

    function formWith(fields) {
      const form = new FormData();
      for (const [name, value] of pairsOf({ ...chosen, ...fields, file })) form.append(name, value);
      return form;
    }
    function change(name, value) {
      // Another table has other columns.
      if (!name.endsWith("_column") && name !== "date_order") {
        for (const role of ["text", "id", "label", "time"]) delete chosen[`${role}_column`];
      }
      chosen[name] = value;
      read();
    }
    async function read() {
      asking?.abort();
      asking = new AbortController();
      start.disabled = true;
      preview.setAttribute("aria-busy", "true");
      fill(summary, "Reading…");
      try {
        const tried = await post(
          path,
          formWith({ ...previewFields, dry_run: true }),
          {},
          AbortSignal.any([signal, asking.signal]),
        );
        reading = tried.reading;
        fill(summary, tally(tried));
        fill(
          notices,
          doubts(reading).map((doubt) => h("p.notice", doubt)),
        );
        fill(preview, firstRows(tried)).removeAttribute("aria-busy");
        start.disabled = false;
      } catch (error) {
        if (error.name === "AbortError") return;
        fill(summary, "It cannot be read as it is");
        fill(notices, h("p.notice.error", { role: "alert" }, error.message));
        fill(preview);
      }
      notices.hidden = !notices.children.length;
      const { name, value, type } = controls.contains(document.activeElement) ? document.activeElement : {};
      fill(controls, readingFields(reading, chosen, change, notices.textContent));
      [...controls.querySelectorAll("[name]")]
        .find((each) => each.name === name && (type !== "checkbox" || each.value === value))
        ?.focus();
    }
    async function submit() {
      [start.disabled, fault.hidden] = [true, true];
      fill(start, "Uploading…");
      await send(formWith({})).catch((error) => (fill(fault, error.message).hidden = false));
      fill(start, confirm).disabled = false;
    }

    fill(controls, loading("Reading the file…"));
    read();
    const another = h(
      "button",
      { type: "button", onclick: () => (asking.abort(), choose(null)) },
      "Choose another file",
    );
    return h(
      "form.stack",
      { onsubmit: submitted(submit) },
      card({ title: file.name, about: summary, tools: another }, notices, controls, preview),
      extra,
      h("div.stack.start", fault, h("div.row.end", start)),
    );
  }

  choose(null);
  return element;
}

function dropZone(onFile) {
  const take = (files) => files.length && onFile(files[0]);
  const zone = h(
    "label.drop",
    {
      ondragover: () => zone.classList.add("over"),
      ondragleave: () => zone.classList.remove("over"),
      ondrop: (event) => take(event.dataTransfer.files),
    },
    icon("upload"),
    h("strong", "Drop a file here, or choose one"),
    h(
      "span.quiet",
      "CSV, Excel, Parquet, JSON, plain text or a zip. You see how it is read before anything is stored.",
    ),
    h("input.unseen", { type: "file", onchange: (event) => take(event.target.files) }),
  );
  return zone;
}

export function tally({ added, replaced, unchanged }) {
  const others = [replaced && `${number(replaced)} replaced`, unchanged && `${number(unchanged)} unchanged`];
  return [counted(added, "new document"), ...others.filter(Boolean)].join(", ");
}

function doubts({ warnings, skipped, skipped_count: count }) {
  const first = skipped.slice(0, 3).map(({ row, reason }) => `Row ${row}: ${reason}`);
  return count ? [...warnings, `${counted(count, "row")} will be skipped. ${first.join(" ")}`] : warnings;
}

function firstRows({ documents, reading }) {
  const used = [...reading.text_columns, reading.id_column, reading.time_column, reading.label_column];
  const others = [...new Set(documents.flatMap(({ metadata }) => Object.keys(metadata)))].filter(
    (name) => !used.includes(name),
  );
  const line = (text) => h("span.line", { dir: "auto" }, text);
  const columns = [
    reading.id_column && ["Id", ({ id }) => line(id)],
    ["Text", ({ text }) => h("span.excerpt", { dir: "auto" }, text)],
    reading.time_column && ["Time", ({ time }) => line(time && day(time))],
    reading.label_column && ["Label", ({ label }) => line(label)],
    ...others
      .slice(0, PREVIEWED_COLUMNS)
      .map((name) => [` ${name}`, ({ metadata }) => line(cell(metadata[name] ?? null))]),
  ].filter(Boolean);
  return table(
    columns.map(([heading]) => heading),
    documents.map((each) => columns.map(([, show]) => show(each))),
  );
}
