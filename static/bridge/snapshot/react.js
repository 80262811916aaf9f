export async function reactSource(/** @type {any} */ fiber) {
  const source = fiber._debugSource;
  return source && { file: source.fileName, line: source.lineNumber };
}
