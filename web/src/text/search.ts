/** The items that have each word of the query in one of their texts. */
export function search<T>(items: T[], query: string, textsOf: (item: T) => (string | null | undefined)[]): T[] {
  const words = query.toLowerCase().match(/\S+/g);
  if (!words) return items;
  return items.filter((item) => {
    const text = textsOf(item).join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
}
