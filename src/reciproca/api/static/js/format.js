// Numbers, dates and names as people read them.

export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 3 });

export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

export const day = (seconds) => new Date(1000 * seconds).toLocaleDateString("en-GB", { dateStyle: "medium" });

export const moment = (seconds) =>
  new Date(1000 * seconds).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** "first_id" and "reply-rates" as "First id" and "Reply rates". */
export const sentence = (name) => name.replace(/[_-]/g, " ").replace(/^./, (letter) => letter.toUpperCase());

export function shortened(text, length) {
  const letters = [...text];
  return letters.length > length
    ? `${letters
        .slice(0, length - 1)
        .join("")
        .trimEnd()}…`
    : text;
}

export function initials(name) {
  const words = name.match(/\p{L}[\p{L}\p{M}'’-]*/gu) ?? ["#"];
  const ends = words.length > 1 ? [words[0], words.at(-1)] : words;
  return ends.map(([letter]) => letter.toUpperCase()).join("");
}
