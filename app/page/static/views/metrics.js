// What the metrics are called and mean.

const KNOWN = new Map([
  ["acc", { title: "Accuracy", about: "With clusters matched one to one to labels", best: Math.max }],
  ["nmi", { title: "NMI", about: "Normalised mutual information", best: Math.max }],
  ["ami", { title: "AMI", about: "The same, adjusted for chance", best: Math.max }],
  ["ari", { title: "ARI", about: "Adjusted Rand index", best: Math.max }],
  ["information_distance", { title: "Distance", about: "From the labels; lower is better", best: Math.min }],
  ["npmi", { title: "NPMI", about: "How well each cluster's words go together", best: Math.max }],
  [
    "topic_diversity",
    { title: "Diversity", about: "The share of distinct words in the clusters' lists", best: Math.max },
  ],
  ["perplexity", { title: "Perplexity", about: "On held-out documents; lower is better" }],
  ["kl_error", { title: "KL error" }],
  ["seconds", { title: "Seconds", best: Math.min }],
]);

export const titled = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

/** The known ones first, and without those that only say how perplexity was measured. */
export function described(all) {
  const names = all.filter((name) => !name.startsWith("perplexity_"));
  const ordered = new Set([...[...KNOWN.keys()].filter((name) => names.includes(name)), ...names]);
  return [...ordered].map((name) => ({ name, title: titled(name), ...KNOWN.get(name) }));
}
