// The period that Trends shows, and its columns.

export const hour = 3600_000;
export const mostDays = 366;

/**
 * @typedef {object} Period
 * @property {number[]} starts When each column starts.
 * @property {number} end
 * @property {string} days How many days up to now it has, or empty if it was chosen by date.
 * @property {boolean} [isCut] Whether the dates that were chosen hold more days than it does.
 * @property {Intl.DateTimeFormatOptions} format For a column's label.
 */

/** Returns the local midnight that is some days after a time's own. @param {Date} time @param {number} days */
const midnight = (time, days) => +new Date(time.getFullYear(), time.getMonth(), time.getDate() + days);

/** @param {number} start @param {number} end */
const hourly = (start, end) => ({
  starts: Array.from({ length: Math.ceil((end - start) / hour) }, (_, i) => start + i * hour),
  end,
  format: /** @type {const} */ ({ hour: "numeric" }),
});

/** @param {Date} last @param {number} days */
const daily = (last, days) => ({
  starts: Array.from({ length: days }, (_, i) => midnight(last, 1 - days + i)),
  end: midnight(last, 1),
  format: /** @type {const} */ ({ month: "short", day: "numeric" }),
});

/**
 * Reads a period from the address: two dates, or a number of days up to now. One day has a column for each hour.
 * @param {Record<string, string | undefined>} terms @param {Date} now @returns {Period}
 */
export function periodOf({ from, to, days = "" }, now) {
  const [first, last] = [new Date(`${from}T00:00`), new Date(`${to}T00:00`)].sort((a, b) => +a - +b);
  const length = Math.round((+last - +first) / (24 * hour)) + 1; // NaN without both dates
  if (length === 1) return { ...hourly(+first, midnight(first, 1)), days: "" };
  if (length > 1) return { ...daily(last, Math.min(length, mostDays)), days: "", isCut: length > mostDays };
  if (["7", "30", "90"].includes(days)) return { ...daily(now, Number(days)), days };
  const end = (Math.floor(+now / hour) + 1) * hour;
  return { ...hourly(end - 24 * hour, end), days: "1" };
}
