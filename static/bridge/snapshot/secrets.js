// Keeps passwords and credentials out of captures.
const MASK = "[masked]";
const SECRET_NAME =
  /passw|passphrase|passcode|secret|token|[cx]srf|nonce|credential|signature|sess(?:ion)?[-_]?id|(?:api|access|private)[-_]?key|authoriz|one-time-code|cc-(?:number|csc)|(?<![a-z])(?:pass|pwd|auth|jwt|otp|session|cookie|cvv|cvc)(?![a-z])/i;
/** Harmless as attribute names, but credentials in an address. */
const SECRET_PARAMETER = /^(?:key|code|sig|sid)$/i;

/** Masks credentials in addresses, JSON and headers that appear in a text. @param {string} text */
export function maskSecrets(text) {
  return text
    .replace(/(?<=:\/\/)[^\s/?#@]{1,512}@/g, `${MASK}@`)
    .replace(/(?<=^|[\s?&#;])([\w.%[\]-]{1,64})=(?:[^\s&#;"'<>)?]+)/g, (whole, name) =>
      SECRET_NAME.test(name) || SECRET_PARAMETER.test(name) ? `${name}=${MASK}` : whole,
    )
    .replace(
      /(?<![\w-])([\w-]{1,64})(["']?\s{0,8}:\s{0,8})(["'])(?:\\.|(?!\3)[^\\])*\3/g,
      (whole, name, colon, quote) =>
        SECRET_NAME.test(name) ? `${name}${colon}${quote}${MASK}${quote}` : whole,
    )
    .replace(/\bBearer [\w.~+/=-]{8,}|(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g, MASK);
}

/** An attribute's value as a capture may hold it. @param {Element} element @param {string} name @param {string} value */
export function maskAttribute(element, name, value) {
  const secret = SECRET_NAME.test(name) || (/value$|^content$/.test(name) && holdsSecret(element));
  return secret && value ? MASK : maskSecrets(value);
}

/** A password field whose eye button made it a text field is still known by its name. @param {Element} element */
export function holdsSecret(element) {
  const names = ["type", "name", "id", "autocomplete"].map((name) => element.getAttribute(name) ?? "");
  return names[0].toLowerCase() === "hidden" || SECRET_NAME.test(names.join(" "));
}
