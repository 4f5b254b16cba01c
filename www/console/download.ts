import { stringifyExactly } from "../../pkg/shared/json.ts";

export function download(name: string, type: string, text: string): void {
  const link = Object.assign(document.createElement("a"), {
    download: name,
    href: URL.createObjectURL(new Blob([text], { type })),
  });
  link.click();
  URL.revokeObjectURL(link.href);
}

export function downloadJson(name: string, value: unknown): void {
  download(`${name}.json`, "application/json", stringifyExactly(value, 2));
}
