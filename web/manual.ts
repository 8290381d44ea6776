import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Marked } from "marked";
import type { Plugin } from "vite";

/** A heading's anchor, as GitHub makes it. */
function anchorOf(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");
}

/** Turns an imported page of `docs/` into its HTML, so that the dashboard can link to the manual with no outside request. */
export function manual(): Plugin {
  return {
    name: "manual",
    transform(markdown, file) {
      if (!file.endsWith(".md")) return;
      const marked = new Marked({
        renderer: {
          heading({ tokens, depth, text }) {
            return `<h${depth} id="${anchorOf(text)}">${this.parser.parseInline(tokens)}</h${depth}>`;
          },
          // The rest of the repository isn't served.
          link({ href, tokens }) {
            return href.startsWith("../") && this.parser.parseInline(tokens);
          },
        },
        walkTokens: (token) => {
          if (token.type !== "image") return;
          const image = join(dirname(file), token.href);
          if (!existsSync(image)) return this.warn(`${file} shows ${token.href}, which is missing`);
          if (this.environment.mode !== "build") return;
          this.emitFile({ type: "asset", fileName: join("docs", token.href), source: readFileSync(image) });
        },
      });
      // What may scroll sideways must be within the keyboard's reach.
      const html = marked.parse(markdown, { async: false }).replace(/<(pre|table)>/g, '<$1 tabindex="0">');
      return { code: `export default ${JSON.stringify(html)}`, moduleType: "js" };
    },
  };
}
