// Refuses mistakes in a caller's options that would otherwise switch a check off.

export const isText = (value: unknown) => typeof value === "string" && value !== "";

export function checkTexts<Options>(options: Options, names: (keyof Options & string)[]): void {
  for (const name of names) {
    if (options[name] !== undefined && !isText(options[name])) {
      throw new TypeError(`${name} must be a string that is not empty`);
    }
  }
}
