// Numbers and dates as people read them.

const formatter = (options) => new Intl.NumberFormat("en", options).format;
const dayFormat = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
const momentFormat = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export const number = formatter({ maximumFractionDigits: 0 });
export const percent = formatter({ style: "percent" });
export const finePercent = formatter({ style: "percent", minimumFractionDigits: 1 });
export const signed = formatter({ signDisplay: "exceptZero", maximumFractionDigits: 0 });
export const decimal = (value) => (Math.abs(value) >= 100 ? number(value) : value.toFixed(3));
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
export const day = (time) => dayFormat.format(new Date(time));
export const moment = (time) => momentFormat.format(new Date(time));
export const scores = (metrics) =>
  ["acc", "nmi"]
    .filter((name) => name in metrics)
    .map((name) => `${name.toUpperCase()}\u00a0${decimal(metrics[name])}`);
export const cell = (value) => (typeof value === "string" ? value : value === null ? "" : JSON.stringify(value));
export const shortened = (text, length) => (text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text);
